// Tells what a page is, where it is not plainly an article. Loaded on demand, as rg-kinds.js.
import { hasType, isDeclaredStory, isFrontAddress, isMissing } from "./declared";
import { all, follows, HEADING, leadsAway } from "./dom";
import { furnitureAround } from "./furniture";
import { findProse } from "./prose";
import type { Run } from "./runs";
import { cardLinkOf, leadsToStory, linksIn } from "./stories";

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

/** A headline that leads to another story. The time of a live blog's update is a link too. */
function isTeaser({ element, first, linked, plain }: Run): boolean {
  const link = first.parentElement?.closest("a");
  if (linked > plain) return !!link && leadsToStory(link) && !first.parentElement?.closest("time");
  const heading = element.closest(HEADING);
  return !!heading && !!cardLinkOf(heading);
}

/** Whether the prose that was found is only the summaries or the blurb of a list of teasers. */
function isList(
  runs: Run[],
  links: Run[],
  prose: Run[],
  title: Element,
  body: Element,
  hasHeadline: boolean,
  isStory: unknown,
): boolean {
  const heading = runs
    .slice(0, runs.indexOf(prose[0] as Run))
    .findLast((run) => run.element.closest(HEADING));
  // An author's or a topic's introduction may be long, but is outweighed by its list.
  const hasName = !hasHeadline && !isStory && !title.contains(body);
  const listed = links
    .filter(({ first }) => hasName && follows(first, title))
    .reduce((sum, run) => sum + run.linked, 0);
  const isBlurb =
    lengthOf(prose) < Math.max(BRIEF, listed / 2) && prose.length < (hasHeadline ? 2 : 4);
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

/** Updates each carry their time and some text, unlike the bylines and teasers of any article. */
function countUpdates(body: Element, prose: Run[]): number {
  const times = all(body, "time").filter(
    (time) => !time.closest("aside,blockquote,[id*=omment],[class*=omment],[class*=related]"),
  );
  let passed = 0;
  return prose.filter(({ last }) => {
    const before = passed;
    while (times[passed] && follows(last, times[passed] as Node)) passed++;
    return passed > before;
  }).length;
}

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
  const teasers = new Set(runs.filter(isTeaser));
  const links = [...teasers].filter((run) => !furnitureAround(run.element, title));
  const prose = findProse(runs, (run) => teasers.has(run)).filter(
    (run) => inText.has(run) && (isStory || isShown(run.element) || !isShown(title)),
  );
  const length = lengthOf(prose);
  const story = title.closest("article,main,body") as Element;

  const isVideo = length < BRIEF && hasType("video");
  const isTimed = countUpdates(body, prose) >= MIN_UPDATES + prose.length / 8;
  const isNamed = document.title.includes(title.textContent.trim().slice(0, 20));
  // A front page may give its h1 to the lead story.
  const isLead = !isNamed && !hasType("article") && !!cardLinkOf(title);
  const isFront = isLead || (isFrontAddress() && !(isNamed && isStory));
  const hasHeadline = !isLead && !title.contains(body) && sizeOf(title) > LONGEST_NAME;
  const hasOwnText = !isFront && prose[1] && !prose.slice(1).some((run) => run.isSummary);
  const isVouchedFor =
    (hasHeadline && isVideo) || ((hasHeadline || hasOwnText) && isDeclaredStory(title));

  if (!isMarked && !isVouchedFor) {
    const isTicker =
      isTimed && !hasHeadline && prose.every((run) => linksIn(run.element).some(leadsToStory));
    if (isTicker || (length < BRIEF && isMissing())) return "page";
    if (isFront && links.length >= 2 * MIN_TEASERS) return "page";
    const isTagged = isStory || (hasHeadline && hasType("article"));
    if (isList(runs, links, prose, title, body, hasHeadline, isTagged)) return "page";
  }
  if (isVideo) return "video";
  if (isLive || isTimed) return "live";
  if (length < BRIEF) {
    const pictures = all(story, "figure img").filter((image) => !leadsAway(image));
    if (pictures.length >= MIN_PICTURES + prose.length) return "gallery";
    if (prose.length < 3 && story.querySelector("video,[allowfullscreen]")) return "video";
  }
  return isStory || isVouchedFor || prose.length > 1 || length > NOTICE ? "article" : "page";
}
