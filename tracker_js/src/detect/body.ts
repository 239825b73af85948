import { rectOf } from "../browser";
import { around, follows } from "./dom";
import { furnitureAround, isFurniture } from "./furniture";
import { findProse } from "./prose";
import type { Run } from "./runs";

/** So many blocks tell where the body is, and bound the work on a very long page. */
const ENOUGH_PROSE = 1000;

/** The element that holds the most prose closest to itself, outside the page's furniture. */
export const findBody = (root: Element, runs: Run[], title: Element): Element => {
  const prose = findProse(runs).slice(0, ENOUGH_PROSE);
  const scores = new Map<Element, number>();
  for (let { element, plain, isSummary } of prose) {
    if (isSummary) plain *= 0.2;
    if (!rectOf(element).height) plain *= 0.1;
    plain *= 0.3 ** furnitureAround(element, title);
    for (; plain && root.contains(element); element = element.parentElement as Element) {
      if (!element.matches("p")) {
        scores.set(element, (scores.get(element) || 0) + plain);
        // A mere wrapper puts no distance between text and its container.
        if (element.children[1]) plain *= 0.7;
      }
      if (element.contains(title)) plain *= 0.2;
      else if (isFurniture(element)) plain = 0;
    }
  }
  const [densest, best] = [...scores].sort((a, b) => b[1] - a[1])[0] || [root, 0];
  const parent = densest.parentElement;
  const model = prose.find((run) => densest.contains(run.element));

  // Paywalls and "read more" buttons cut a text's opening paragraphs off from the rest.
  const isOpening = ({ element, plain }: Run) =>
    !densest.contains(title) &&
    element.className === model?.element.className &&
    plain * 3 > model.plain &&
    follows(densest, element) &&
    (element.parentElement === parent ||
      (element.matches("p+p") && element.parentElement?.parentElement === parent));
  let body = parent && prose.some(isOpening) ? parent : densest;

  // Ads and embeds split it into look-alike parts.
  for (const [part, score] of scores) {
    if (
      part.className === densest.className &&
      (part.className || part.parentElement === parent) &&
      score > best / 30 &&
      around(densest, title).contains(part) &&
      !furnitureAround(part, densest)
    ) {
      body = around(body, part);
    }
  }
  return body;
};

const isLabel = (run?: Run) => run && run.plain < 60 && !run.element.matches("p,li,td");

/** The runs of a body that are its text: no label, caption or link to another story. */
export const findText = (body: Element, runs: Run[], title: Element): Run[] => {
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
  while (isLabel(text.at(-1))) {
    text.pop();
  }
  return text;
};
