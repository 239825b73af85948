import type { Gap, View } from "./view";

const MIN_GAP_MS = 5000;

/** Every stretch without input so far, the running one included. */
export const gapsOf = ({ lulls, inputAt, time }: View): Gap[] =>
  time - inputAt > MIN_GAP_MS ? [...lulls, [inputAt, time - inputAt]] : lulls;

export const closeGap = (view: View): void => {
  view.lulls = gapsOf(view);
  view.inputAt = view.time;
};
