import { around, follows } from "./dom";
import { furnitureAround, isFurniture } from "./furniture";
import { isProse, type Run } from "./runs";

/** The element that holds the most prose closest to itself, outside the page's furniture. */
export function findBody(root: Element, runs: Run[], title: Element): Element {
  const scores = new Map<Element, number>();
  for (let { element, plain } of runs.filter(isProse)) {
    for (; plain > 1 && root.contains(element); element = element.parentElement as Element) {
      if (!element.matches("p")) {
        scores.set(element, (scores.get(element) || 0) + plain);
        // A mere wrapper puts no distance between text and its container.
        if (element.children[1]) plain *= 0.7;
      }
      if (element.contains(title) || isFurniture(element)) plain *= 0.2;
    }
  }

  let densest = root;
  let best = 0;
  for (let [element, score] of scores) {
    if (score > best) {
      score *= 0.3 ** furnitureAround(element, title) * (element.getClientRects()[0] ? 1 : 0.1);
    }
    if (score > best) {
      densest = element;
      best = score;
    }
  }

  // Ads, paywalls and "read more" buttons split a text into look-alike parts, or cut off its
  // opening paragraphs: take those too.
  let body = densest;
  for (const [part, score] of scores) {
    const isSibling = part.parentElement === densest.parentElement;
    const isTwin = part.className === densest.className && (part.className || isSibling);
    const opening =
      (isSibling || part === densest.parentElement) &&
      part.querySelector(isSibling ? ":scope>p+p" : ":scope>p");
    const isOpening =
      opening &&
      opening.className === densest.querySelector("p")?.className &&
      follows(densest, opening);
    if (
      (isTwin || isOpening) &&
      score > best / 30 &&
      around(densest, title).contains(part) &&
      !furnitureAround(part, densest)
    ) {
      body = around(body, part);
    }
  }
  return body;
}

/** The runs of a body that are its text: no label, caption or link to another story. */
export function findText(body: Element, runs: Run[], title: Element): Run[] {
  const text = runs.filter(
    ({ element, first, text, plain, linked }) =>
      body.contains(element) &&
      (title.contains(body) ||
        !body.contains(title) ||
        (follows(first, title) && !title.contains(first))) &&
      !furnitureAround(element, body) &&
      (plain * 3 > linked || (plain && element.matches("p") && !/^.{0,25}:/.test(text))) &&
      (!element.matches("div") || element === body || plain > 60 || /[.!?。]/.test(text)),
  );
  while (text[0] && !isProse(text.at(-1) as Run) && !text.at(-1)?.element.matches("p,li,td")) {
    text.pop();
  }
  return text;
}
