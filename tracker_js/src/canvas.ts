// The canvas is a view's one vertical axis. When the layout changes, what was recorded on it is
// carried over to the new layout, so that it stays with the same text.

export interface Box {
  top: number;
  bottom: number;
}

/** A point that was at `from` and is now at `to`. */
export type Knot = [from: number, to: number];

/** Linear between knots, a plain shift beyond them. `side` settles a tie between two knots. */
const project = (knots: Knot[], y: number, side: number): number => {
  let from = 0;
  let to = 0;
  for (const [nextFrom, nextTo] of knots) {
    if (nextFrom > y + side && nextFrom > from) {
      return to + ((y - from) * (nextTo - to)) / (nextFrom - from);
    }
    // Columns side by side would fold the canvas.
    if (nextFrom >= from && nextTo >= to) [from, to] = [nextFrom, nextTo];
  }
  return to + y - from;
};

export const remap = (knots: Knot[], box: Box, offset = 0): Box => ({
  top: project(knots, box.top + offset, 0.1),
  bottom: project(knots, box.bottom + offset, -0.1),
});

export const differ = (a: number, b: number): boolean => Math.abs(a - b) >= 1;

export const unite = (boxes: Box[]): Box | undefined =>
  boxes[0] && {
    top: Math.min(...boxes.map((box) => box.top)),
    bottom: Math.max(...boxes.map((box) => box.bottom)),
  };

/** A box as a beacon has it. */
export type Pixels = [top: number, height: number];

export const inPixels = (box: Box): Pixels =>
  [box.top, Math.max(0, box.bottom - box.top)].map(Math.round) as Pixels;
