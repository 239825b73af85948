// Text that changes under the reader: paragraphs that the view knows keep their history.
import { rectOf } from "../browser";
import type { Block } from "../detect";
import { getHost } from "../host";
import type { Paragraph } from "../view";

const READING_MS = 5000;
const MAX_KEPT = 1000;

getHost().parts.edits = (view, blocks, toParagraph) => {
  // An app that clears the screen before it changes the URL must not wipe out a reading.
  if (!blocks[0] && view.time > READING_MS) return undefined;
  const left = [...view.passages];
  const claim = (matches: (paragraph: Paragraph) => boolean): Paragraph | undefined => {
    const index = left.findIndex(matches);
    return index < 0 ? undefined : left.splice(index, 1)[0];
  };
  const paragraphs = blocks
    .map((block) => claim(({ text }) => text === block.text))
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
