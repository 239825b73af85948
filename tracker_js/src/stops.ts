import type { Box } from "./canvas";
import type { Stop } from "./view";

const PASSING = 1;
/** No scroll led here: the layout changed under the reader. */
export const CONTINUES = 2;
const PASSING_MS = 100;
const RUN_MS = 250;

export const flagsOf = (stop: Stop): number => stop.flags | +(stop.ms < PASSING_MS);

export const beginStop = (stops: Stop[], box: Box, flags: number): void => {
  const last = stops.pop();
  const run = stops.at(-1);
  if (last?.ms) {
    last.flags = flagsOf(last);
    if (run && run.flags & last.flags & PASSING && run.ms < RUN_MS) run.ms += last.ms;
    else stops.push(last);
  }
  stops.push({ ...box, ms: 0, flags });
};
