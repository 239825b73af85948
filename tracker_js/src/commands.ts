// The `readgauge(command, value)` function of the page.
import { guarded } from "./browser";
import { need } from "./extras";
import { settings } from "./settings";
import type { View } from "./view";

const OPT_OUT = "readgauge-opt-out";

export type Call = [name: string, value: unknown];

let consented: unknown;
let optedOut: unknown;
/** Calls about a view wait until there is one. */
const waiting: Call[] = [];
/** Those about the reader hold for every view of the page. */
const lasting: Call[] = [];

// Storage throws where the browser blocks it, so it is touched last.
export const readConsent = (): void => {
  consented = !("waitForConsent" in settings);
  optedOut = localStorage[OPT_OUT];
};

export const isAllowed = (): unknown => consented && !optedOut;

export const command = guarded((name: string, value: unknown = true) => {
  waiting.push([name, value]);
  if (name === "consent") consented = value;
  if (name === "optOut") {
    optedOut = value;
    if (value) localStorage[OPT_OUT] = 1;
    else delete localStorage[OPT_OUT];
  }
});

export const applyCommands = (view: View): void => {
  const { fields } = view;
  for (const [name, value] of waiting.splice(0)) {
    if (name === "comment") fields.interactions++;
    if (name === "paywall") fields.paywall = !!value;
    if (name === "answer") fields.answers = { ...fields.answers, ...(value as object) };
    if (name === "reader" || name === "segment") lasting.push([name, value]);
  }
  if (lasting[0] || fields.answers) need("reader")?.(view, lasting);
};
