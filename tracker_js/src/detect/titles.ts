import { all, HEADING, leadsAway } from "./dom";

/** The headings that could be a page's own title: neither a logo nor a teaser. */
export const ownHeadings = (root: ParentNode, selector: string): Element[] =>
  all(root, selector).filter((heading) => heading.textContent.trim() && !leadsAway(heading));

export const findTitle = (root: Element): Element | undefined =>
  ownHeadings(root, "article h1")[0] ||
  ownHeadings(root, HEADING).find((heading) => {
    const text = heading.textContent.trim();
    // A short text further on in the title is the name of the site or of a section.
    return document.title[text[20] ? "includes" : "startsWith"](text.slice(0, 20));
  }) ||
  ownHeadings(root, "h1")[0];
