import { findBody, findText } from "./body";
import { findComments } from "./comments";
import { all, around, follows, isWithin, leadsAway } from "./dom";
import { furnitureAround } from "./furniture";
import { findKind, type Kind } from "./kind";
import { marked, type Part, type Selectors } from "./markup";
import { type Run, readRuns } from "./runs";
import { findTitle } from "./titles";

export { fingerprint } from "./fingerprint";
export { findRoots } from "./titles";
export type { Kind, Selectors };

export interface Block {
  element: Element;
  /** What gives the block's box: the element when the block is all of it. */
  target: Element | Range;
  text: string;
}

export interface Found {
  kind: Kind;
  /** The header's box is the union of these elements' boxes. */
  header?: Element[];
  body?: Element;
  comments?: Element;
  blocks: Block[];
  media: Element[];
}

const MEDIA = "img,video,[allowfullscreen],iframe[src*=youtube]";

function toBlock({ element, text, first, last }: Run): Block {
  let target: Element | Range = element;
  if (element.textContent.trim() !== text.trim()) {
    target = new Range();
    target.setStart(first, 0);
    target.setEndAfter(last);
  }
  return { element, target, text };
}

export function findArticle(root: Element, selectors: Selectors): Found {
  const named = (part: Part) => marked(root, selectors, part);
  const [container] = named("article");
  const bodies = named("body");
  const headers = named("header");
  const threads = named("comments");
  const ignored = [...named("ignore"), ...threads];
  const runs = readRuns(root).filter(
    (run) => !(isWithin(run.first, ignored) && isWithin(run.last, ignored)),
  );
  // Without a title, `root` stands in as the limit of the search for furniture.
  const title = headers[0] || findTitle(container || root) || root;
  const body = bodies[0] ? bodies.reduce(around) : findBody(container || root, runs, title);
  const text = bodies[0]
    ? runs.filter((run) => isWithin(run.first, bodies))
    : findText(body, runs, title);
  const kind = findKind(runs, text, title, body, !!(container || bodies[0]));
  if (kind === "page") return { kind, blocks: [], media: [] };

  const start = text[0]?.first || body;
  const isAboveText = (element: Element) =>
    title !== root && follows(start, element) && !element.contains(start);
  const belongs = (element: Element) =>
    follows(element, title) &&
    !furnitureAround(
      element.closest("figure")?.parentElement || element,
      body.contains(element) ? body : title,
    );
  const media = all(root, MEDIA).filter(
    (element) =>
      !isWithin(element, ignored) &&
      (isWithin(element, [...bodies, ...headers]) ||
        ((body.contains(element) || isAboveText(element)) && belongs(element))),
  );
  // The standfirst, the byline and the lead picture lie between the title and the text.
  const lead = [...runs.map((run) => run.element), ...media.filter((m) => !body.contains(m))];
  return {
    kind,
    header: headers[0]
      ? headers
      : [title, title.closest("header") || title, ...lead.filter(belongs)].filter(isAboveText),
    body,
    comments: threads[0] || findComments(root, text.at(-1)?.last || body),
    blocks: text.map(toBlock),
    media,
  };
}

export const hasTeasers = (found: Found, selectors: Selectors): boolean =>
  found.kind === "page" ||
  !!marked(document.body, selectors, "teaser")[0] ||
  all(document, "h2,h3,h4,[class*=related] a,aside a").filter(leadsAway).length > 1;
