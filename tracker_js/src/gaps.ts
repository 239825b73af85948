import type { View } from "./view";

const MIN_GAP_MS = 5000;

/** Every stretch without input so far, the running one included. */
export const gapsOf = ({ gaps, inputAt, time }: View): View["gaps"] =>
  time - inputAt > MIN_GAP_MS ? [...gaps, [inputAt, time - inputAt]] : gaps;

export function closeGap(view: View): void {
  view.gaps = gapsOf(view);
  view.inputAt = view.time;
}

/** Forgets the shortest gaps, which an idle limit cuts least. */
export function thinGaps(view: View, limit: number): void {
  view.gaps = view.gaps
    .sort((a, b) => b[1] - a[1])
    .slice(0, limit)
    .sort((a, b) => a[0] - b[0]);
}
