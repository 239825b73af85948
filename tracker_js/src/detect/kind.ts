// Tells what a page is, where it is not plainly an article. Loaded on demand, as rg-kinds.js.
import { all, follows, HEADING, leadsAway } from "./dom";
import { furnitureAround } from "./furniture";
import { findProse, isLink } from "./prose";
import type { Run } from "./runs";

export type Kind = "article" | "live" | "gallery" | "video" | "page";

/** Fewer characters than this may be a mere blurb, or go with pictures or a video. */
const BRIEF = 500;
/** One paragraph longer than this is an article, though the page does not say so. */
const NOTICE = 200;
/** A section's name is no longer, and a story's title seldom shorter. */
const LONGEST_NAME = 25;
const MIN_TEASERS = 3;
const MIN_UPDATES = 5;
const MIN_PICTURES = 5;

const lengthOf = (runs: Run[]): number => runs.reduce((sum, run) => sum + run.plain, 0);

/** A Chinese, Japanese or Korean character says as much as three letters. */
const sizeOf = (title: Element): number =>
  title.textContent.trim().replace(/[\p{sc=Han}\p{sc=Hira}\p{sc=Kana}\p{sc=Hang}]/gu, "...").length;

const hasType = (type: string): boolean =>
  !!document.querySelector(`[property="og:type"][content^=${type}]`);

/** Whether the prose that was found is only the summaries or the blurb of a list of teasers. */
function isList(
  runs: Run[],
  prose: Run[],
  title: Element,
  body: Element,
  isStory: unknown,
): boolean {
  const links = runs.filter((run) => isLink(run) && !furnitureAround(run.element, title));
  const hasHeadline = !title.contains(body) && sizeOf(title) > LONGEST_NAME;
  const heading = runs
    .slice(0, runs.indexOf(prose[0] as Run))
    .findLast((run) => run.element.closest(HEADING));
  const isBlurb = lengthOf(prose) < BRIEF && prose.length < (hasHeadline ? 2 : 4);
  // A story's own title may be a link too, but has no look-alikes.
  const peers = links.filter(({ element }) => element.localName === heading?.element.localName);
  const isTeased = !hasHeadline && peers.length > 1 && peers.includes(heading as Run);
  const summaries = prose.filter((run) => run.isSummary);
  const isSummaries = summaries.length > 1 && lengthOf(summaries) > lengthOf(prose) * 0.4;
  // Small print, a dialog or an "about us" box has the list between itself and the title.
  const between = links.filter(
    ({ first }) => prose[0] && follows(first, title) && follows(prose[0].first, first),
  );
  const isAside = !hasHeadline && !title.contains(body) && between.length >= 2 * MIN_TEASERS;
  if (isStory) {
    // A front page may have a date or an <article> too, but needs more to be known as a list.
    if (isSummaries && summaries.length > MIN_TEASERS) return true;
    if (hasHeadline || links.length < 2 * MIN_TEASERS) return false;
    if (hasType("article")) return isAside || (isBlurb && prose.length < 2);
  }
  return links.length >= MIN_TEASERS && (isBlurb || isTeased || isSummaries || isAside);
}

/** Updates each carry their time, outside the bylines and teasers that any article has. */
const countUpdates = (body: Element): number =>
  all(body, "time").filter(
    (time) => !time.closest("aside,blockquote,[id*=omment],[class*=omment],[class*=related]"),
  ).length;

/**
 * `isMarked`: the site has named an article or a body.
 * `isStory`: that, or it has a date of publication or an `<article>`, as some front pages do too.
 * `isLive`: its structured data names a live blog.
 */
export function findKind(
  runs: Run[],
  text: Run[],
  title: Element,
  body: Element,
  isMarked: unknown,
  isStory: unknown,
  isLive: boolean,
): Kind {
  const inText = new Set(text);
  const isShown = (element: Element) => element.getClientRects().length > 0;
  // What is hidden while the title is shown, such as a closed dialog, makes no article.
  const prose = findProse(runs).filter(
    (run) => inText.has(run) && (isStory || isShown(run.element) || !isShown(title)),
  );
  const length = lengthOf(prose);
  const story = title.closest("article,main,body") as Element;

  if (length < BRIEF && hasType("video")) return "video";
  if (!isMarked && isList(runs, prose, title, body, isStory)) return "page";
  if (isLive || countUpdates(body) >= MIN_UPDATES + prose.length / 8) return "live";
  if (length < BRIEF) {
    const pictures = all(story, "figure img").filter((image) => !leadsAway(image));
    if (pictures.length >= MIN_PICTURES + prose.length) return "gallery";
    if (prose.length < 3 && story.querySelector("video,[allowfullscreen]")) return "video";
  }
  return isStory || prose.length > 1 || length > NOTICE ? "article" : "page";
}
