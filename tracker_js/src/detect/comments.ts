import { rectOf } from "../browser";
import { all, follows } from "./dom";
import { nameOf } from "./furniture";

/** The thread below the text, and never a "3 comments" link, which is small and has no form. */
export const findComments = (root: Element, end: Node): Element | undefined =>
  all(root, "div,section,aside,iframe").find(
    (element) =>
      /^(?!.*(count|link|recent)).*([ck]omm?ent(?!ary)|disqus|coral)/i.test(nameOf(element)) &&
      follows(element, end) &&
      (/^comments$|thread/.test(element.id) ||
        all(element, "textarea,iframe")[0] ||
        rectOf(element).height > 120),
  );
