import { findBody, findText } from "./body";
import { findComments } from "./comments";
import { all, around, follows, HEADING, isWithin, leadsAway } from "./dom";
import { furnitureAround } from "./furniture";
import type { findKind, Kind } from "./kind";
import { marked, type Part, type Selectors } from "./markup";
import { type Run, readRuns } from "./runs";
import { findTitle } from "./titles";

export { fingerprint } from "./fingerprint";
export { findRoots } from "./roots";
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

const toBlock = ({ element, text, first, last }: Run): Block => {
  let target: Element | Range = element;
  // Reading the text of a large element again for each of its runs would take quadratic time.
  if (element.childNodes[99] || element.textContent.trim() !== text.trim()) {
    target = new Range();
    target.selectNode(last);
    target.setStart(first, 0);
  }
  return { element, target, text };
};

/** `getKinds` is asked only where a page is not plainly an article, and may have no answer yet. */
export const findArticle = (
  root: Element,
  selectors: Selectors,
  getKinds: () => typeof findKind | undefined,
): Found => {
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
  const isDeclared =
    container || bodies[0] || (text[0] && all(document, "[property$=published_time]")[0]);
  const isStory = isDeclared || title.closest("article")?.contains(body);
  const isLive = all(document, "[type*=json]").some((data) => /"LiveBlog/.test(data.textContent));
  // Six blocks or more, without a live blog's times, a gallery's pictures or a list's links.
  const isPlain =
    isStory && text[5] && !isLive && !all(body, isDeclared ? "time,figure" : "time,figure,a")[4];
  const kind =
    (!isPlain && getKinds()?.(runs, text, title, body, isDeclared, isStory, isLive)) ||
    (isStory ? "article" : "page");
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
  const lead = [
    ...runs.slice(0, runs.indexOf(text[0] as Run)).map((run) => run.element),
    ...media.filter((element) => !body.contains(element)),
  ];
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
};

export const hasTeasers = (found: Found, selectors: Selectors): boolean =>
  found.kind === "page" ||
  !!marked(document.body, selectors, "teaser")[0] ||
  all(document, "a:not(p *,nav *,footer *)").some(
    (link) => (link.closest(HEADING) || link.textContent.trim()[20]) && leadsAway(link),
  );
