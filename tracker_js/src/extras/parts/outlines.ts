// Draws a labelled frame over each thing that was detected.
import type { Found } from "../../detect";
import type { Card } from "./cards";
import { make } from "./elements";

function outline(label: string, colour: string, targets: (Element | Range | undefined)[]): Node[] {
  const boxes = targets.flatMap((target) => target?.getBoundingClientRect() || []);
  const shown = boxes.filter((box) => box.height);
  const top = Math.min(...shown.map((box) => box.top));
  const bottom = Math.max(...shown.map((box) => box.bottom));
  if (bottom < 0 || top > innerHeight) return [];
  const left = Math.min(...shown.map((box) => box.left));
  const right = Math.max(...shown.map((box) => box.right));
  const tag = make(
    "span",
    { float: "right", padding: "0 4px", background: colour, color: "#fff" },
    label,
  );
  const frame = make(
    "div",
    {
      position: "fixed",
      top: `${top}px`,
      left: `${left}px`,
      width: `${right - left}px`,
      height: `${bottom - top}px`,
      outline: `2px solid ${colour}`,
      outlineOffset: "-1px",
      font: "11px/15px system-ui, sans-serif",
      pointerEvents: "none",
    },
    tag,
  );
  return [frame];
}

export const outlines = (
  { header, blocks, comments }: Found,
  media: Element[],
  cards: Card[],
): Node[] => [
  ...outline("header", "#1d4ed8", header || []),
  ...blocks.flatMap(({ target }, index) => outline(`¶ ${index + 1}`, "#15803d", [target])),
  ...media.flatMap((element) => outline("media", "#0e7490", [element])),
  ...outline("comments", "#b45309", [comments]),
  ...cards.flatMap(({ element }, index) => outline(`teaser ${index + 1}`, "#7e22ce", [element])),
];
