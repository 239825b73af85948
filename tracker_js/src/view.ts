import { html } from "./browser";
import type { Box, Knot } from "./canvas";
import type { Block, Found } from "./detect";
import { settings } from "./settings";

export interface Paragraph extends Block {
  /** Letters and hash. */
  print: [number, string];
  /** None until the page has laid the paragraph out. */
  box?: Box;
  /** The times at which it was hidden and shown, in turn. Odd length: it is hidden now. */
  toggles: number[];
}

export interface Stop extends Box {
  ms: number;
  flags: number;
}

/** The beacon's keys that are sent as they stand. Extras add theirs. */
export interface Fields extends Record<string, unknown> {
  seq: number;
  url: string;
  id?: string;
  interactions: number;
  clicks: string[];
  answers?: object;
}

export interface View {
  id: string;
  found: Found;
  fields: Fields;
  surveyed: boolean;
  lang: string;
  /** It began under the URL of the article before, which the site has yet to replace. */
  borrowed?: boolean;
  paragraphs: Paragraph[];
  /** From the page to the canvas, which also has a slot for each paragraph that has gone. */
  slots: Knot[];
  comments?: Box;
  stops: Stop[];
  gaps: [start: number, length: number][];
  time: number;
  inputAt: number;
  /** When the next heartbeat is due, on the monotonic clock. */
  due: number;
  /** Whether the latest beacon left the view open. */
  live?: boolean;
}

export const createView = (found: Found, url: string, ref: string): View => {
  // crypto.randomUUID is missing on plain HTTP.
  const id = crypto
    .getRandomValues(new Uint8Array(32))
    .reduce((digits, byte) => digits + (byte % 16).toString(16), "");
  return {
    id,
    found,
    fields: {
      v: 1,
      view: id,
      seq: 0,
      site: settings.site,
      url,
      ref: ref.slice(0, 2000),
      interactions: 0,
      clicks: [],
    },
    surveyed: Math.random() < Number(settings.survey),
    lang: html.lang,
    paragraphs: [],
    slots: [],
    stops: [],
    gaps: [],
    time: 0,
    inputAt: 0,
    due: 0,
  };
};
