import { all } from "./dom";

/** The parts of a page that a site can name, by `data-rg-*` markup or a selector on the tag. */
export type Part = "article" | "header" | "body" | "comments" | "ignore" | "teaser";
export type Selectors = { [part in Part]?: string };

/** The elements that the site named as `part`: `scope` itself, or those inside it. */
export const marked = (scope: Element, selectors: Selectors, part: Part): Element[] => {
  let found: Element[] = [];
  try {
    for (const selector of [`[data-rg-${part}]`, selectors[part]]) {
      if (selector && !found[0]) found = scope.matches(selector) ? [scope] : all(scope, selector);
    }
  } catch {
    // An invalid selector names nothing; the debug overlay reports it.
  }
  return found;
};
