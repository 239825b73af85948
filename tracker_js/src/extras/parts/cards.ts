// Finds the teasers of a page: by markup if there is any, else by their headlines.
import type { Found } from "../../detect";
import { all, HEADING, isWithin, leadsAway } from "../../detect/dom";
import { marked, type Selectors } from "../../detect/markup";

export interface Card {
  element: Element;
  link: HTMLAnchorElement;
}

const MENUS = `nav,[role=navigation],[role=banner],[role=contentinfo],footer:not(article *),
  header:not(:is(main,article,section,aside,li,div) *),
  :is([class*=menu i],[class*=breadcrumb i]):not(html,body)`;
/** A story's address has a number or a long slug, and a section's seldom has. */
const STORY_ADDRESS = /\d|(-[^-/]+){3}/;
const ITEM = "article,li,[class*=teaser i],[class*=card i]";
const NO_STORY = /^\/$|\/(authors?|tags?|topics?|category|profile|login|subscribe)(\/|$)/i;
/** Scripts without spaces, in which a few characters say as much as a few words. */
const DENSE = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]{6}/u;
/** More characters than any teaser has. */
const LONGEST_CARD = 1000;

const linksIn = (scope: ParentNode) => all(scope, "a[href]:not(svg *)") as HTMLAnchorElement[];
const textOf = (element: Element) => element.textContent.trim().replace(/\s+/g, " ");
const hasHeading = (link: Element) => !!(link.closest(HEADING) || link.querySelector(HEADING));

/** The link in a teaser's heading, or else its wordiest. */
function mainLink(element: Element): HTMLAnchorElement | undefined {
  const links = linksIn(element).filter((link) => /^https?:/.test(link.href));
  return (
    element.closest<HTMLAnchorElement>("a[href]") ||
    links.find(hasHeading) ||
    links.sort((a, b) => textOf(b).length - textOf(a).length)[0]
  );
}

function isHeadline(link: HTMLAnchorElement): boolean {
  const address = link.pathname + link.search;
  const menu = link.closest(MENUS);
  // A wrapper of the whole page may be named for its menu.
  if (!leadsAway(link) || NO_STORY.test(address) || (menu && !menu.querySelector("main,h1,h2"))) {
    return false;
  }
  const item = link.closest(ITEM);
  const heading = item && all(item, HEADING);
  // One heading in an item is its headline, even where the link is a picture or "Read more".
  if (heading?.length === 1 && textOf(item as Element).length < LONGEST_CARD) {
    const isList = linksIn(item as Element).filter((other) => textOf(other).length > 24)[2];
    if (!isList) return link === mainLink(item as Element);
  }
  const text = textOf(link);
  const isLong = text.length > (STORY_ADDRESS.test(address) ? 15 : 30);
  return DENSE.test(text) || (text.includes(" ") && (hasHeading(link) || isLong));
}

function unaidedCards(found: Found): Card[] {
  const paragraphs = found.blocks.map((block) => block.target);
  const own = [...paragraphs, ...(found.header || []), found.comments].filter(
    (part) => part instanceof Element,
  );
  const links = linksIn(document.body).filter(
    (link) => isHeadline(link) && !isInSentence(link) && !isWithin(link, own),
  );
  // A card is the largest element that holds one story's headline and no other's.
  return links.flatMap((link, index) => {
    const others = [links[index - 1], links[index + 1]].filter((other) => other !== undefined);
    const isAlone = (element: Element) =>
      !element.matches("body,main") &&
      !element.contains(found.body || null) &&
      !others.some((other) => other.href !== link.href && element.contains(other)) &&
      textOf(element).length < LONGEST_CARD;
    let element: Element = link;
    while (!element.matches("article,li") && isAlone(element.parentElement as Element)) {
      element = element.parentElement as Element;
    }
    return element.contains(links[index - 1] || null) ? [] : [{ element, link }];
  });
}

const isInSentence = (link: Element): boolean =>
  [link.previousSibling, link.nextSibling].some(
    (node) => node instanceof Text && node.data.trim().length > 40,
  ) && !!link.previousSibling?.textContent?.trim();

/** The page's teasers, in the order of the document. */
export function findCards(found: Found, selectors: Selectors): Card[] {
  const named = marked(document.body, selectors, "teaser");
  const ignored = marked(document.body, selectors, "ignore");
  const cards = named.flatMap((element) => {
    const link = mainLink(element);
    return link ? [{ element, link }] : [];
  });
  return (named[0] ? cards : unaidedCards(found)).filter(({ link }) => !isWithin(link, ignored));
}
