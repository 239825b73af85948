// Text that changes under the reader: paragraphs that the view knows keep their history.
import { rectOf } from "../browser";
import type { Block } from "../detect";
import { getHost } from "../host";
import type { Paragraph, View } from "../view";

const READING_MS = 5000;
/** How long an app may take to change the URL after the text. */
const ROUTING_MS = 2000;
const MAX_KEPT = 1000;

const host = getHost();
const doubted = new WeakSet<View>();

host.parts.edits = (view, blocks, toParagraph) => {
  // Firefox marks a translation only by `lang`. Apps set that too, but then leave the text alone.
  view.fields.translated ||=
    document.documentElement.lang !== host.language &&
    view.passages.some((old) =>
      blocks.some(({ element, text }) => element === old.target && text !== old.text),
    );
  const texts = new Set(blocks.map((block) => block.text));
  const isReplaced = !view.fields.translated && !view.passages.some(({ text }) => texts.has(text));
  if (view.time > READING_MS) {
    // An app that clears the screen or shows the next text before it changes the URL must not wipe
    // out a reading.
    if (!blocks[0]) return undefined;
    if (isReplaced && !doubted.has(view)) {
      setTimeout(() => {
        doubted.add(view);
        host.refresh();
        doubted.delete(view);
      }, ROUTING_MS);
      return undefined;
    }
  } else if (isReplaced && view.routed && (blocks[0] || !view.fields.seq)) {
    // Where the URL came first, the time and the depth so far were in another article.
    Object.assign(view, { trail: [], slots: [], lulls: [], time: 0, inputAt: 0 });
    return blocks.map(toParagraph);
  }

  const left = [...view.passages];
  const claim = (matches: (paragraph: Paragraph) => boolean): Paragraph | undefined => {
    const index = left.findIndex(matches);
    return index < 0 ? undefined : left.splice(index, 1)[0];
  };
  const paragraphs = blocks
    .map((block) => claim(({ text, element }) => text === block.text && element === block.element))
    .map((unchanged, index) => unchanged || claim(({ text }) => text === blocks[index]?.text))
    .map((sameText, index) => {
      const block = blocks[index] as Block;
      if (sameText) return Object.assign(sameText, block);
      const fresh = toParagraph(block);
      const known = claim(({ element }) => element === block.element);
      if (!known) return fresh;
      return Object.assign(known, block, {
        mark: view.fields.translated ? known.mark : fresh.mark,
      });
    });

  // One that the page has removed stays in its place, unless the whole text was replaced.
  if (left.length < view.passages.length) {
    let place = 0;
    for (const paragraph of view.passages) {
      if (!left.includes(paragraph)) place = paragraphs.indexOf(paragraph) + 1;
      else if (!rectOf(paragraph.target).height) paragraphs.splice(place++, 0, paragraph);
    }
  }
  return paragraphs.slice(0, MAX_KEPT);
};
