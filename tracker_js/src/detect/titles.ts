import { all, HEADING, leadsAway } from "./dom";
import { marked, type Selectors } from "./markup";

/** The headings that could be a page's own title: neither a logo nor a teaser. */
const ownHeadings = (root: ParentNode, selector: string): Element[] =>
  all(root, selector).filter((heading) => heading.textContent.trim() && !leadsAway(heading));

export const findTitle = (root: Element): Element | undefined =>
  ownHeadings(root, "article h1")[0] ||
  ownHeadings(root, HEADING).find((heading) =>
    document.title.startsWith(heading.textContent.trim().slice(0, 20)),
  ) ||
  ownHeadings(root, "h1")[0];

/** The containers of the page's separate articles: several under infinite scroll, else one. */
export function findRoots(selectors: Selectors): Element[] {
  let roots = marked(document.body, selectors, "article");
  if (!roots[0] && ownHeadings(document, "h1")[0]) {
    // Look-alike containers, each the largest to hold one title and some paragraphs.
    roots = all(document, "h1")
      .map((root: Element) => {
        while (root.parentElement && !all(root.parentElement, "h1")[1]) root = root.parentElement;
        return root;
      })
      .filter((root) => root.querySelector("p+p") && !root.matches("article *"))
      .filter((root, _, [first]) => root.classList[0] === first?.classList[0]);
  }
  return roots[1] ? roots : [document.body];
}
