export const HEADING = "h1,h2,h3,h4";

export const all = (scope: ParentNode, selector: string): HTMLElement[] => [
  ...scope.querySelectorAll<HTMLElement>(selector),
];

export const isWithin = (node: Node, elements: Element[]): boolean =>
  elements.some((element) => element.contains(node));

/** Whether `node` starts after `start` does. */
export const follows = (node: Node, start: Node): boolean =>
  !!(start.compareDocumentPosition(node) & 4);

/** The nearest of `element` and its ancestors that holds `node`. */
export const around = (element: Element, node: Node): Element =>
  element.contains(node) ? element : around(element.parentElement as Element, node);

/** Whether `element` is in a link to another page of this site, or starts with one. */
export const leadsAway = (element: Element): boolean => {
  const link = element.closest("a") || (all(element, "a")[0] as HTMLAnchorElement | undefined);
  return (
    link?.host === location.host &&
    // The page's own address may have campaign parameters that links to it lack.
    (link.pathname !== location.pathname || !location.search.includes(link.search))
  );
};
