import { need } from "../extras";
import { settings } from "../settings";
import { findBody, findText } from "./body";
import { findComments } from "./comments";
import { all, around, follows, isWithin, leadsAway } from "./dom";
import { furnitureAround } from "./furniture";
import type { Kind } from "./kind";
import { marked, type Part } from "./markup";
import { type Run, readRuns } from "./runs";
import { findTitle } from "./titles";

export interface Block {
  element: Element;
  /** What gives the block's box: the element when the block is all of it. */
  target: Element | Range;
  text: string;
}

export interface Found {
  kind: Kind;
  /** The searched part of the page, where that has no title. */
  title: Element;
  /** The header's box is the union of these elements' boxes. */
  header?: Element[];
  body?: Element;
  comments?: Element;
  blocks: Block[];
}

const MAX_PARAGRAPHS = 1000;

const toBlock = ({ element, text, first, last }: Run): Block => {
  let target: Element | Range = element;
  // Reading the text of a large element again for each of its runs would take quadratic time.
  if (element.children[99] || element.textContent.trim() !== text.trim()) {
    target = new Range();
    target.selectNode(last);
    target.setStart(first, 0);
  }
  return { element, target, text };
};

export const findArticle = (root: Element): Found => {
  const named = (part: Part) => marked(root, settings, part);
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
  const isMarked = container || bodies[0];
  const isStory =
    isMarked ||
    title.closest("article")?.contains(body) ||
    (text[0] && all(document, "[property$=published_time]")[0]);
  const isLive = all(document, "[type*=ld]").some((data) => /"LiveBlog/.test(data.textContent));
  // Six blocks or more, without a live blog's times, a gallery's pictures or a list's links.
  const isPlain = isStory && text[5] && !isLive && !all(body, "time,figure,a:not(p *)")[4];
  const kind =
    (!isPlain && need("kinds")?.(runs, text, title, body, isMarked, isStory, isLive)) ||
    (isStory ? "article" : "page");
  if (kind === "page") return { kind, title, blocks: [] };

  const start = text[0]?.first || body;
  // The standfirst and the byline lie between the title and the text.
  const lead = runs
    .slice(0, runs.indexOf(text[0] as Run))
    .map((run) => run.element)
    .filter((element) => follows(element, title) && !furnitureAround(element, title));
  return {
    kind,
    title,
    header: headers[0]
      ? headers
      : [title, title.closest("header") || title, ...lead].filter(
          (element) => title !== root && follows(start, element) && !element.contains(start),
        ),
    body,
    comments: threads[0] || findComments(root, text.at(-1)?.last || body),
    blocks: text.slice(0, MAX_PARAGRAPHS).map(toBlock),
  };
};

export const mayHaveTeasers = (found: Found): unknown =>
  found.kind === "page" ||
  marked(document.body, settings, "teaser")[0] ||
  all(document, "a:not(p *,nav *,footer *)").some(leadsAway);
