import { guarded } from "./browser";
import { settings } from "./settings";

const OPT_OUT = "readgauge-opt-out";

let consented = !("waitForConsent" in settings);
let optedOut = false;

// Storage throws where the browser blocks it.
export const readOptOut = guarded(() => {
  optedOut = !!localStorage.getItem(OPT_OUT);
});

export const setOptOut = guarded((value: boolean) => {
  optedOut = value;
  if (value) localStorage.setItem(OPT_OUT, "1");
  else localStorage.removeItem(OPT_OUT);
});

export function setConsent(value: boolean): void {
  consented = value;
}

export const isAllowed = (): boolean => consented && !optedOut;
