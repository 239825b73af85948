/** The parts of a page that a site can name, by `data-rg-*` markup or a selector on the script tag. */
export type Part = "article" | "header" | "body" | "comments" | "ignore" | "teaser";
export type Selectors = { [part in Part]?: string };

export const all = (scope: ParentNode, selector: string): Element[] => [
  ...scope.querySelectorAll(selector),
];

/** The elements that the site named as `part`: `scope` itself, or those inside it. */
export function marked(scope: Element, selectors: Selectors, part: Part): Element[] {
  for (const selector of [`[data-rg-${part}]`, selectors[part] || ":not(*)"]) {
    try {
      const found = scope.matches(selector) ? [scope] : all(scope, selector);
      if (found[0]) return found;
    } catch {
      // An invalid selector names nothing; the debug overlay reports it.
    }
  }
  return [];
}
