// The `readgauge(command, value)` function of the page.
import { setConsent, setOptOut } from "./consent";
import type { View } from "./view";

const MAX_WAITING = 100;

let reader = "";
let segments: string[] = [];
/** Calls about a view wait until there is one. */
const waiting: [string, unknown][] = [];

export function command(name: string, value: unknown = true): void {
  const isText = (item: unknown) => item && item !== true;
  if (name === "consent") setConsent(!!value);
  else if (name === "optOut") setOptOut(!!value);
  else if (name === "reader") reader = isText(value) ? `${value}`.slice(0, 128) : "";
  else if (name === "segment") {
    const names = [value].flat().filter(isText);
    const added = names.map((item) => `${item}`.slice(0, 50));
    segments = added[0] ? [...new Set([...segments, ...added])].slice(0, 10) : [];
  } else if (waiting.length < MAX_WAITING) waiting.push([name, value]);
}

const QUESTIONS =
  /^(before_read|after_read|post_task|topic_interest|perceived_quality|title_consistency),[1-5]$/;

export function applyCommands({ fields }: View): void {
  const gpc = (navigator as { globalPrivacyControl?: boolean }).globalPrivacyControl;
  fields.gpc = +!!gpc;
  fields.touch = +(navigator.maxTouchPoints > 1);
  fields.reader = gpc ? "" : reader;
  fields.segments = segments;
  for (const [name, value] of waiting.splice(0)) {
    if (name === "comment") fields.interactions++;
    if (name === "paywall") fields.paywall = +!!value;
    if (name === "answer") {
      // A wrong answer would have the collector refuse the whole view.
      for (const entry of Object.entries(value || {})) {
        if (QUESTIONS.test(`${entry}`))
          fields.answers = { ...fields.answers, [entry[0]]: +entry[1] };
      }
    }
  }
}
