// Links to the site's other stories, as the extras judge them. They can afford more than rg.js.
import { all, HEADING } from "./dom";

/** A story's address has a number or a long slug, and a section's seldom has. */
export const STORY_ADDRESS = /\d|(-[^-/]+){3}/;
const NO_STORY =
  /^\/$|\/(authors?|tags?|topics?|category|profile|login|subscribe)(\/|$)|\.(jpe?g|png|gif|webp)$/i;
/** More characters than any teaser has. */
export const LONGEST_CARD = 1000;
/** As in "Read more". */
const LONGEST_LABEL = 12;
/** Spares a long page a search of its whole text for each heading. */
const MOST_PARTS = 12;

const canonical = document.querySelector<HTMLLinkElement>("link[rel=canonical]");
const ownPath = canonical?.href.replace(/^https?:\/\/[^/]*/, "");
const domains = [location.href, canonical?.href || ""].map((url) =>
  url.replace(/^https?:\/\/(?:(?:www|m|amp)\.)?([^/:?#]+).*/, ".$1"),
);

export const linksIn = (scope: ParentNode) =>
  all(scope, "a[href]:not(svg *)") as HTMLAnchorElement[];
export const textOf = (element: Element): string => element.textContent.trim().replace(/\s+/g, " ");

/** Whether it leads to another page of this site, which may be on a subdomain. */
export const leadsToStory = ({ hostname, pathname, search }: HTMLAnchorElement): boolean =>
  domains.some((domain) => domain && `.${hostname}`.endsWith(domain)) &&
  (pathname !== location.pathname || !location.search.includes(search)) &&
  pathname + search !== ownPath &&
  !NO_STORY.test(pathname + search);

/** The link of a card whose headline is plain text: laid over it, on its picture, or a label. */
export function cardLinkOf(heading: Element): HTMLAnchorElement | undefined {
  if (heading.closest("a") || linksIn(heading)[0]) return undefined;
  for (let card = heading.parentElement; card; card = card.parentElement) {
    if (card.children[MOST_PARTS] || all(card, HEADING)[1] || textOf(card).length > LONGEST_CARD)
      break;
    const link = linksIn(card).find(
      (each) =>
        textOf(each).length <= LONGEST_LABEL &&
        !each.closest("p") &&
        leadsToStory(each) &&
        STORY_ADDRESS.test(each.pathname + each.search),
    );
    if (link) return link;
  }
  return undefined;
}
