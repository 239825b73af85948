import type { Box, Knot, Pixels } from "./canvas";
import type { Block, Found } from "./detect";

export interface Paragraph extends Block {
  /** Letters and hash. */
  mark: [number, string];
  /** None until the page has laid the paragraph out. */
  box?: Box;
  /** The times at which it was hidden and shown, in turn. Odd length: it is hidden now. */
  toggles: number[];
}

export interface Stop extends Box {
  ms: number;
  flags: number;
}

export type Gap = [start: number, length: number];

/** The beacon's keys that are sent as they stand. Extras add theirs. */
export interface Fields extends Record<string, unknown> {
  seq: number;
  url: string;
  id?: string;
  interactions: number;
  clicks: string[];
  answers?: object;
  header?: Pixels;
  body?: Pixels;
}

export interface View {
  found: Found;
  /** Its part of a page that holds several articles. */
  root?: Element;
  fields: Fields;
  surveyed?: boolean;
  passages: Paragraph[];
  /** From the page to the canvas, which also has a slot for each paragraph that has gone. */
  slots: Knot[];
  trail: Stop[];
  lulls: Gap[];
  time: number;
  inputAt: number;
  /** When the next heartbeat is due, on the monotonic clock. */
  due: number;
  /** Set if it began when an app changed the URL, perhaps with the last view's text still up. */
  routed?: number;
  /** False once its end was sent, until it resumes. */
  live?: boolean;
}

/** It lacks `found` until the search that follows at once. */
export const createView = (site: unknown, url: string, ref: string): View =>
  ({
    fields: {
      v: 1,
      // 96 bits in octal digits, which are hex digits too. Plain HTTP has no crypto.randomUUID.
      view: crypto
        .getRandomValues(new Uint8Array(32))
        .map((byte) => byte % 8)
        .join(""),
      site,
      gpc: (navigator as { globalPrivacyControl?: boolean }).globalPrivacyControl,
      touch: navigator.maxTouchPoints > 1,
      seq: 0,
      url,
      ref: ref.slice(0, 2000),
      interactions: 0,
      clicks: [],
    },
    passages: [],
    slots: [],
    trail: [],
    lulls: [],
    time: 0,
    inputAt: 0,
    due: 0,
  }) as Omit<View, "found"> as View;
