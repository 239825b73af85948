import { findBody } from "./body";
import { all, marked, type Selectors } from "./markup";
import { readRuns, type Run } from "./runs";

export { fingerprint } from "./fingerprint";
export type { Selectors };

export type Kind = "article" | "live" | "gallery" | "video" | "page";

export interface Block {
  element: Element;
  /** What gives the block's box: the element when the block is all of it. */
  target: Element | Range;
  text: string;
}

export interface Found {
  kind: Kind;
  header?: Element[];
  body?: Element;
  comments?: Element;
  blocks: Block[];
  media: Element[];
}

function toBlock({ element, text, nodes }: Run): Block {
  let target: Element | Range = element;
  if (element.textContent!.trim() != text.trim()) {
    target = new Range();
    target.setStartBefore(nodes[0]!);
    target.setEndAfter(nodes[nodes.length - 1]!);
  }
  return { element, target, text };
}

export function findArticle(root: Element, selectors: Selectors): Found {
  const named = marked(root, selectors, "body")[0];
  const ignored = marked(root, selectors, "ignore");
  const runs = readRuns(named || root).filter(
    (run) => !ignored.some((element) => element.contains(run.nodes[0]!)),
  );
  const [body, text] = named ? [named, runs] : findBody(root, runs);
  const header = marked(root, selectors, "header");
  return {
    kind: named || text.length > 1 ? "article" : "page",
    header: header[0] ? header : all(root, "h1").slice(0, 1),
    body,
    comments: marked(root, selectors, "comments")[0] || all(root, "#comments,#disqus_thread")[0],
    blocks: text.map(toBlock),
    media: all(body, "img,video"),
  };
}

/** The containers of the page's separate articles: several under infinite scroll, else one. */
export function findRoots(selectors: Selectors): Element[] {
  const roots = marked(document.body, selectors, "article");
  return roots[1] ? roots : [document.body];
}

export const hasTeasers = (found: Found, selectors: Selectors): boolean =>
  found.kind == "page" || !!marked(document.body, selectors, "teaser")[0];
