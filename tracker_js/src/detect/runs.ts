/** Cuts a page into text blocks by tag names alone, exactly as the server does. */

const INLINE =
  /^(a|abbr|acronym|b|bdi|bdo|big|br|cite|code|data|del|dfn|em|font|i|img|ins|kbd|mark|nobr|q|rp|rt|ruby|s|samp|small|span|strike|strong|sub|sup|time|tt|u|var|wbr)$/;
const SKIPPED = /^(script|style|noscript|template|svg|button|select|textarea|iframe)$/;

export interface Run {
  element: Element;
  text: string;
  /** Its text nodes, but for those of white space. */
  nodes: Text[];
  /** How many of its characters are in links, and how many are not. */
  linked: number;
  plain: number;
  link?: HTMLAnchorElement;
}

export function readRuns(root: Element): Run[] {
  const runs: Run[] = [];
  let run: Run | undefined;
  let afterBreak = false;

  const read = (parent: Element, element: Element, link?: HTMLAnchorElement): void => {
    for (let node = parent.firstChild; node; node = node.nextSibling) {
      const tag = (node as Element).localName;
      if (node.nodeType == 3) {
        const text = (node as Text).data;
        const length = text.trim().length;
        if (length) {
          if (!run) runs.push((run = { element, text: "", nodes: [], linked: 0, plain: 0 }));
          run.nodes.push(node as Text);
          run[link ? "linked" : "plain"] += length;
          run.link ||= link;
          afterBreak = false;
        }
        if (run) run.text += text;
      } else if (tag == "br") {
        if (afterBreak) run = undefined;
        afterBreak = true;
      } else if (INLINE.test(tag)) {
        const anchor = node as HTMLAnchorElement;
        read(anchor, element, anchor.href ? anchor : link);
      } else if (tag) {
        run = undefined;
        if (!SKIPPED.test(tag)) read(node as Element, node as Element, link);
        run = undefined;
      }
    }
  };

  read(root, root);
  return runs.filter(({ text }) => /[\p{L}\p{N}]/u.test(text.normalize("NFKC")));
}
