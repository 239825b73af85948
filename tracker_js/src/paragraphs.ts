import type { Block, Found } from "./detect";
import { fingerprint } from "./detect/fingerprint";
import { need } from "./extras";
import type { Paragraph, View } from "./view";

const toParagraph = (block: Block): Paragraph => ({
  ...block,
  toggles: [0],
  mark: fingerprint(block.text),
});

/** Takes on a fresh search of the page. */
export const adopt = (view: View, found: Found): void => {
  const { blocks } = found;
  const isSame = view.passages.every(({ text }, index) => text === blocks[index]?.text);
  const passages = isSame
    ? blocks.map((block, index) => ({ ...(view.passages[index] || toParagraph(block)), ...block }))
    : need("edits")?.(view, blocks, toParagraph);
  if (passages) {
    view.passages = passages;
    view.found = found;
  }
};
