import type { Box } from "./canvas";
import type { Stop } from "./view";

const PASSING = 1;
/** The layout moved, not the reader. */
export const SHIFTED = 2;
const PASSING_MS = 100;
const RUN_MS = 250;

export const flagsOf = (stop: Stop): number => stop.flags | +(stop.ms < PASSING_MS);

/** Folds the stop after `index` into it, at their mean position. */
function merge(stops: Stop[], index: number): void {
  const stop = stops[index] as Stop;
  const next = stops.splice(index + 1, 1)[0] as Stop;
  if (next.ms > stop.ms) stop.flags = next.flags;
  stop.ms += next.ms;
  stop.top += ((next.top - stop.top) * next.ms) / stop.ms;
  stop.bottom += ((next.bottom - stop.bottom) * next.ms) / stop.ms;
}

export function beginStop(stops: Stop[], { top, bottom }: Box, flags: number): void {
  const last = stops.at(-1);
  const run = stops.at(-2);
  if (!last?.ms) stops.pop();
  else {
    last.flags = flagsOf(last);
    if (run && run.flags & last.flags & PASSING && run.ms < RUN_MS) merge(stops, stops.length - 2);
  }
  stops.push({ top, bottom, ms: 0, flags });
}

/** Merges the neighbours whose merging misplaces the least time. The running stop is spared. */
export function thinStops(stops: Stop[], limit: number): void {
  while (stops.length > limit + 2) {
    let cheapest = 0;
    let lowest = Infinity;
    for (let index = stops.length - 2; index--; ) {
      const stop = stops[index] as Stop;
      const next = stops[index + 1] as Stop;
      const cost = Math.min(stop.ms, next.ms) * Math.abs(stop.top - next.top);
      if (cost < lowest) [cheapest, lowest] = [index, cost];
    }
    merge(stops, cheapest);
  }
}
