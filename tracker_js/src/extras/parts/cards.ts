// Finds the teasers of a page: by markup if there is any, else by their headlines.
import type { Found } from "../../detect";
import { all, HEADING, isWithin } from "../../detect/dom";
import { marked, type Selectors } from "../../detect/markup";
import {
  cardLinkOf,
  LONGEST_CARD,
  leadsToStory,
  linksIn,
  STORY_ADDRESS,
  textOf,
} from "../../detect/stories";

export interface Card {
  element: Element;
  link: HTMLAnchorElement;
}

const MENUS = `nav,[role=navigation],[role=banner],[role=contentinfo],footer:not(article *),
  header:not(:is(main,article,section,aside,li,div) *),
  :is([class*=menu i],[class*=breadcrumb i]):not(html,body)`;
const ITEM = "article,li,[class*=teaser i],[class*=card i]";
/** Scripts without spaces, in which a few characters say as much as a few words. */
const DENSE = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]{6}/u;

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

function isHeadline(link: HTMLAnchorElement, cardLinks: Set<unknown>): boolean {
  const address = link.pathname + link.search;
  const menu = link.closest(MENUS);
  // A wrapper of the whole page may be named for its menu.
  if (!leadsToStory(link) || (menu && !menu.querySelector("main,h1,h2"))) {
    return false;
  }
  if (cardLinks.has(link)) return true;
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
  const cardLinks = new Set(all(document.body, HEADING).map(cardLinkOf));
  const links = linksIn(document.body).filter(
    (link) => isHeadline(link, cardLinks) && !isInSentence(link) && !isWithin(link, own),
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
