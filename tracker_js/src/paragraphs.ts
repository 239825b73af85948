import { html, rectOf } from "./browser";
import { type Block, type Found, fingerprint } from "./detect";
import type { Paragraph, View } from "./view";

const MAX_PARAGRAPHS = 1000;

/** Chrome marks a translation with a class, Edge with an attribute; Firefox changes `lang`. */
const isTranslated = (view: View): boolean =>
  html.lang !== view.lang || !!document.querySelector("html[class*=translated-],[_msttexthash]");

/** Takes on a fresh search of the page. Paragraphs that the view knows keep their history. */
export function adopt(view: View, found: Found): void {
  const blocks = found.kind === "page" ? [] : found.blocks.slice(0, MAX_PARAGRAPHS);
  // An app that clears the screen before it changes the URL must not wipe out a reading.
  if (!blocks[0] && view.paragraphs[0] && view.time > 5000) return;
  const translated = isTranslated(view);
  const left = [...view.paragraphs];
  const claim = (block: Block, key: keyof Block): Paragraph | undefined => {
    const index = left.findIndex((paragraph) => paragraph[key] === block[key]);
    return index < 0 ? undefined : left.splice(index, 1)[0];
  };
  const paragraphs = blocks
    .map((block) => claim(block, "text"))
    .map((sameText, index) => {
      const block = blocks[index] as Block;
      const known = sameText || claim(block, "element");
      const print = known && (sameText || translated) ? known.print : fingerprint(block.text);
      return Object.assign(known || { toggles: [0] }, block, { print });
    });
  // One that the page has removed stays in its place, unless the whole text was replaced.
  if (left.length < view.paragraphs.length) {
    let place = 0;
    for (const paragraph of view.paragraphs) {
      if (!left.includes(paragraph)) place = paragraphs.indexOf(paragraph) + 1;
      else if (!rectOf(paragraph.target).height) paragraphs.splice(place++, 0, paragraph);
    }
  }
  view.paragraphs = paragraphs.slice(0, MAX_PARAGRAPHS);
  view.found = found;
  view.fields.kind = found.kind;
  view.fields.translated ||= +translated;
}

/** Quadruples of first paragraph, count, from and until; neighbours hidden alike share one. */
export function hiddenSpans(paragraphs: Paragraph[], time: number): number[][] {
  const spans: [number, number, number, number][] = [];
  const latest: Record<string, (typeof spans)[0]> = {};
  paragraphs.forEach(({ toggles }, index) => {
    for (let turn = 0; turn < toggles.length; turn += 2) {
      const from = toggles[turn] as number;
      const until = toggles[turn + 1] ?? time;
      const span = latest[`${from},${until}`];
      if (span && span[0] + span[1] === index) span[1]++;
      else if (until > from) {
        spans.push([index, 1, from, until]);
        latest[`${from},${until}`] = spans.at(-1) as (typeof spans)[0];
      }
    }
  });
  return spans;
}
