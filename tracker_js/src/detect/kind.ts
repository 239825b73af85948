import { all, HEADING, leadsAway } from "./dom";
import { furnitureAround } from "./furniture";
import { isProse, type Run } from "./runs";

export type Kind = "article" | "live" | "gallery" | "video" | "page";

/** Fewer characters than this may be a mere blurb, or go with pictures or a video. */
const BRIEF = 600;

const isLink = (run: Run): boolean =>
  run.linked > run.plain && leadsAway(run.first.parentElement as Element);

/** Whether the prose that was found is only the summaries or the blurb of a list of teasers. */
function isList(runs: Run[], prose: Run[], title: Element, length: number): boolean {
  const links = runs.filter((run) => isLink(run) && !furnitureAround(run.element, title));
  let heading: Run | undefined;
  let count = 0;
  let streak = 0;
  let hasAdjacentParagraphs = false;
  for (const run of runs) {
    if (!count && run.element.closest(HEADING)) heading = run;
    if (isLink(run)) streak = 0;
    if (run === prose[count]) {
      count++;
      if (streak++) hasAdjacentParagraphs = true;
    }
  }
  // A section's name is shorter than a story's, and its blurb is outweighed by its headlines.
  const isBlurb =
    count < 4 &&
    length < links.reduce((sum, run) => sum + run.linked, 0) &&
    !(heading?.element === title && heading.plain > 25);
  return links.length > 2 && (!hasAdjacentParagraphs || links.includes(heading as Run) || isBlurb);
}

/** `isNamed`: the site's markup says that there is an article. */
export function findKind(
  runs: Run[],
  text: Run[],
  title: Element,
  body: Element,
  isNamed: boolean,
): Kind {
  const prose = text.filter(isProse);
  const length = prose.reduce((sum, run) => sum + run.plain, 0);
  const story = title.closest("article,main,body") as Element;
  const isStory =
    isNamed ||
    document.querySelector('[property="article:published_time"]') ||
    (story.matches("article") && story.contains(body));

  if (length < BRIEF && document.querySelector('[property="og:type"][content^=video]')) {
    return "video";
  }
  if (!isStory && isList(runs, prose, title, length)) return "page";
  if (
    all(document, "[type*=json]").some((data) => /"LiveBlogPosting/.test(data.textContent)) ||
    all(body, "time").length > 4 + prose.length / 6
  ) {
    return "live";
  }
  if (length < BRIEF) {
    const pictures = all(story, "figure img").filter((image) => !leadsAway(image));
    if (pictures.length > 4 + prose.length) return "gallery";
    if (!prose[2] && story.querySelector("video,[allowfullscreen]")) return "video";
  }
  return isNamed || prose[isStory || length > 200 ? 0 : 1] ? "article" : "page";
}
