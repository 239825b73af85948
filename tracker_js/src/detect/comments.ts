import { all, follows } from "./dom";

const THREADS =
  ":is(div,section,aside,iframe):is([id*=omment],[class*=omment],[id*=omentario],[id*=disqus],[id*=coral])";

/** The thread below the text, and never a "3 comments" link, which is small and has no form. */
export const findComments = (root: Element, end: Node): Element | undefined =>
  all(root, THREADS).find(
    (element) =>
      follows(element, end) &&
      !/count|link|recent|ommentary/i.test(element.id + element.className) &&
      (/^comments$|thread/.test(element.id) ||
        element.querySelector("textarea,iframe") ||
        element.offsetHeight > 120),
  );
