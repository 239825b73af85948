import { inPixels } from "./canvas";
import { gapsOf } from "./gaps";
import { flagsOf } from "./stops";
import type { Fields, View } from "./view";

const MAX_HIDDEN_SPANS = 200;
/** So many fit a beacon without the shrinker's help. */
const SAFE_PARAGRAPHS = 550;

export interface Beacon extends Fields {
  paragraphs: number[];
  hashes: string;
  hidden: number[];
}

type Span = [first: number, count: number, from: number, until: number];

/** The whole view so far. */
export const toBeacon = (view: View, maxParagraphs = SAFE_PARAGRAPHS): Beacon => {
  const paragraphs: number[] = [];
  const hidden: Span[] = [];
  let hashes = "";
  for (const { box, mark, toggles } of view.passages.slice(0, maxParagraphs)) {
    if (!box) continue;
    const index = hashes.length / 8;
    toggles.forEach((from, turn) => {
      const until = toggles[turn + 1] ?? view.time;
      if (turn % 2 || until === from) return;
      // Neighbours that were hidden alike share a span.
      const span = hidden.find(
        (each) => each[0] + each[1] === index && each[2] === from && each[3] === until,
      );
      if (span) span[1]++;
      else hidden.push([index, 1, from, until]);
    });
    paragraphs.push(...inPixels(box), mark[0]);
    hashes += mark[1];
  }
  return {
    ...view.fields,
    kind: view.found.kind,
    stops: view.trail.flatMap((stop) =>
      stop.ms ? [...inPixels(stop), stop.ms, flagsOf(stop)] : [],
    ),
    gaps: gapsOf(view).flat(),
    paragraphs,
    hashes,
    hidden: hidden.slice(0, MAX_HIDDEN_SPANS).flat(),
  };
};
