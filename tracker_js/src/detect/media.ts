import { all, follows, isWithin } from "./dom";
import { furnitureAround } from "./furniture";
import type { Found } from "./index";
import { marked, type Selectors } from "./markup";

const MEDIA = "img,video,[allowfullscreen],iframe[src*=youtube]";

/** The pictures and videos in an article's text, and those between its title and its text. */
export function findMedia({ title, body, blocks }: Found, selectors: Selectors): Element[] {
  if (!body) return [];
  const start = blocks[0]?.element || body;
  const named = (...parts: (keyof Selectors)[]) =>
    parts.flatMap((part) => marked(document.body, selectors, part));
  const ignored = named("ignore", "comments");
  const own = named("header", "body").filter((part) => part === title || body.contains(part));
  const belongs = (element: Element) => {
    const isInText = body.contains(element);
    const holder = element.closest("figure")?.parentElement || element;
    return (
      (isInText || (!title.contains(body) && follows(start, element))) &&
      follows(element, title) &&
      !furnitureAround(holder, isInText ? body : title)
    );
  };
  return all(document, MEDIA).filter(
    (element) => !isWithin(element, ignored) && (isWithin(element, own) || belongs(element)),
  );
}
