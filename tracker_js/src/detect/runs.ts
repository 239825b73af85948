// Cuts a page into text blocks by tag names alone, exactly as the server does.
import { hasLetters } from "./fingerprint";

const INLINE =
  /^([abiqsu]|abbr|acronym|bd[io]|big|cite|code|data|del|dfn|em|font|img|ins|kbd|mark|nobr|r[pt]|ruby|samp|small|span|strike|strong|su[bp]|time|tt|var|wbr)$/;
const SKIPPED = /^(script|style|noscript|template|svg|button|select|textarea|iframe)$/;

export interface Run {
  element: Element;
  text: string;
  /** Its first and last text nodes that are not white space. */
  first: Node;
  last: Node;
  /** How many of its characters are in links, and how many are not. */
  linked: number;
  plain: number;
  /** No prose has come since the last link, as in a teaser's summary. */
  isSummary?: boolean;
}

export const readRuns = (root: Element): Run[] => {
  const runs: Run[] = [];
  let run: Run | undefined;
  let afterBreak = false;

  const read = (parent: Node, element: Element, inLink: boolean): void => {
    for (let node = parent.firstChild; node; node = node.nextSibling) {
      const tag = (node as Element).localName;
      if (node.nodeType === 3) {
        const text = (node as Text).data;
        const length = text.trim().length;
        if (length) {
          if (!run) {
            run = { element, text: "", first: node, last: node, linked: 0, plain: 0 };
            runs.push(run);
          }
          run.last = node;
          if (inLink) run.linked += length;
          else run.plain += length;
          afterBreak = false;
        }
        if (run) run.text += text;
      } else if (tag === "br") {
        if (afterBreak) run = undefined;
        afterBreak = true;
      } else if (INLINE.test(tag)) {
        read(node, element, inLink || !!(node as HTMLAnchorElement).href);
      } else if (tag) {
        run = undefined;
        if (!SKIPPED.test(tag)) read(node, node as Element, inLink);
        run = undefined;
      }
    }
  };

  read(root, root, false);
  return runs.filter((run) => hasLetters(run.text));
};
