// The canvas is a view's one vertical axis. When the layout changes, what was recorded on it is
// carried over to the new layout, so that it stays with the same text.

export interface Box {
  top: number;
  bottom: number;
}

/** A point that was at `from` and is now at `to`. */
export type Knot = [from: number, to: number];

/** Linear between knots, a plain shift beyond them. `side` settles a tie between two knots. */
function project(knots: Knot[], y: number, side: number): number {
  const index = knots.findIndex(([from]) => from > y + side);
  const [from, to] = knots[(index < 0 ? knots.length : index || 1) - 1] || [0, 0];
  const next = index > 0 && knots[index];
  return to + (y - from) * (next ? (next[1] - to) / (next[0] - from) : 1);
}

export const remap = (knots: Knot[], box: Box): Box => ({
  top: project(knots, box.top, 0.1),
  bottom: project(knots, box.bottom, -0.1),
});

/** Adds a knot unless it would fold the canvas, as side-by-side columns do. */
export function addKnot(knots: Knot[], from: number, to: number): void {
  const last = knots.at(-1);
  if (!last || (from >= last[0] && to >= last[1])) knots.push([from, to]);
}

export const differ = (a: number, b: number): boolean => Math.abs(a - b) >= 1;

export const unite = (boxes: Box[]): Box | undefined =>
  boxes[0] && {
    top: Math.min(...boxes.map((box) => box.top)),
    bottom: Math.max(...boxes.map((box) => box.bottom)),
  };

/** `[top, height]` in whole pixels, as a beacon has it. */
export const encode = (box: Box): number[] => [
  Math.round(box.top),
  Math.max(0, Math.round(box.bottom) - Math.round(box.top)),
];
