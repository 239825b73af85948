import { type Box, encode } from "./canvas";
import { gapsOf, thinGaps } from "./gaps";
import { hiddenSpans } from "./paragraphs";
import { flagsOf, thinStops } from "./stops";
import type { View } from "./view";

const MAX_BYTES = 16_000;

/** Leaves out the keys that say nothing. */
const unlessEmpty = (key: string, value: unknown): unknown =>
  key === "seq" || +key >= 0 || (Array.isArray(value) ? value.length : value) ? value : undefined;

/** `limit` is the number of stops; the other lists get room in proportion. */
function serialise(view: View, limit: number): string {
  thinStops(view.stops, limit);
  thinGaps(view, limit / 2);
  const paragraphs = view.paragraphs.filter((paragraph) => paragraph.box).slice(0, limit * 6);
  const { clicks, teasers } = view.fields;
  return JSON.stringify(
    {
      ...view.fields,
      clicks: clicks.slice(0, limit / 10),
      teasers: (teasers as unknown[] | undefined)?.slice(0, limit),
      stops: view.stops.flatMap((stop) =>
        stop.ms ? [...encode(stop), stop.ms, flagsOf(stop)] : [],
      ),
      gaps: gapsOf(view).flat(),
      paragraphs: paragraphs.flatMap(({ box, print }) => [...encode(box as Box), print[0]]),
      hashes: paragraphs.map(({ print }) => print[1]).join(""),
      hidden: hiddenSpans(paragraphs, view.time)
        .slice(0, limit / 4)
        .flat(),
    },
    unlessEmpty,
  );
}

/** The whole view so far, made coarser until it fits. */
export function makeBeacon(view: View): string {
  let beacon = "";
  for (let limit = 900; limit > 1; limit *= 0.85) {
    beacon = serialise(view, limit);
    if (new Blob([beacon]).size < MAX_BYTES) break;
  }
  return beacon;
}
