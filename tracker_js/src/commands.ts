// The `readgauge(command, value)` function of the page.
import { guarded } from "./browser";
import { settings } from "./settings";
import type { View } from "./view";

const OPT_OUT = "readgauge-opt-out";

const MAX_SEGMENTS = 10;

type Call = [name: string, value: unknown];

let consented: unknown;
let optedOut: unknown;
/** Calls about a view wait until there is one. */
const waiting: Call[] = [];
/** What is said about the reader holds for every view of the page. */
let reader: string | undefined;
let segments: string[] = [];

/** Cut to the length that the collector takes. Whatever is no text or number is none. */
const asText = (value: unknown, length: number): string =>
  /string|number/.test(typeof value) ? `${value}`.slice(0, length) : "";

// Storage throws where the browser blocks it, so it is touched last.
export const readConsent = (): void => {
  consented = !("waitForConsent" in settings);
  optedOut = localStorage[OPT_OUT];
};

export const isAllowed = (): unknown => consented && !optedOut;

export const command = guarded((name: string, value: unknown = true) => {
  waiting.push([name, value]);
  if (name === "reader") reader = asText(value, 128);
  if (name === "segment") {
    const added = [value].flat().flatMap((each) => asText(each, 50) || []);
    segments = added[0] ? [...new Set([...segments, ...added])].slice(0, MAX_SEGMENTS) : [];
  }
  if (name === "consent") consented = value;
  if (name === "optOut") {
    optedOut = value;
    if (value) localStorage[OPT_OUT] = 1;
    else delete localStorage[OPT_OUT];
  }
});

export const applyCommands = ({ fields }: View): void => {
  for (const [name, value] of waiting.splice(0)) {
    if (name === "comment") fields.interactions++;
    if (name === "paywall") fields.paywall = !!value;
    if (name === "answer") fields.answers = { ...fields.answers, ...(value as object) };
  }
  if (!fields.gpc) fields.reader = reader;
  fields.segments = segments;
};
