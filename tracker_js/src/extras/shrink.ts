// Keeps the beacons and the memory of a very long reading, or of a very long page, bounded.
import { getHost } from "../host";
import type { Stop, View } from "../view";

const MAX_BYTES = 16_000;
const MAX_STOPS = 900;
const MAX_TOGGLES = 20;

/** Folds the stop after `index` into it, at their mean position. */
function merge(stops: Stop[], index: number): void {
  const stop = stops[index] as Stop;
  const next = stops.splice(index + 1, 1)[0] as Stop;
  if (next.ms > stop.ms) stop.flags = next.flags;
  stop.ms += next.ms;
  stop.top += ((next.top - stop.top) * next.ms) / stop.ms;
  stop.bottom += ((next.bottom - stop.bottom) * next.ms) / stop.ms;
}

/** Merges the neighbours whose merging misplaces the least time. The running stop is spared. */
function thinStops(stops: Stop[], limit: number): void {
  while (stops.length > limit + 2) {
    let cheapest = 0;
    let lowest = Infinity;
    for (let index = 0; index < stops.length - 2; index++) {
      const stop = stops[index] as Stop;
      const next = stops[index + 1] as Stop;
      const cost = Math.min(stop.ms, next.ms) * Math.abs(stop.top - next.top);
      if (cost < lowest) [cheapest, lowest] = [index, cost];
    }
    merge(stops, cheapest);
  }
}

/** Forgets the shortest gaps, which an idle limit cuts least. */
function thinGaps(view: View, limit: number): void {
  view.lulls = view.lulls
    .sort((a, b) => b[1] - a[1])
    .slice(0, limit)
    .sort((a, b) => a[0] - b[0]);
}

getHost().parts.shrink = (view, toBeacon) => {
  for (const { toggles } of view.passages) {
    while (toggles.length > MAX_TOGGLES) toggles.splice(2, 2);
  }
  // `limit` is the number of stops; the other lists get room in proportion.
  for (let limit = MAX_STOPS; ; limit *= 0.85) {
    thinStops(view.trail, limit);
    thinGaps(view, limit / 2);
    const beacon = toBeacon(view, limit * 6);
    beacon.hidden = beacon.hidden.slice(0, 4 * Math.floor(limit / 4));
    beacon.clicks = beacon.clicks.slice(0, limit / 10);
    beacon.teasers = (beacon.teasers as unknown[] | undefined)?.slice(0, limit);
    const text = JSON.stringify(beacon);
    if (limit < 1 || new Blob([text]).size < MAX_BYTES) return text;
  }
};
