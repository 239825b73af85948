// What a site says about its reader. A wrong value would have the collector refuse the view.
import type { Call } from "../commands";
import { getHost } from "../host";

const MAX_SEGMENTS = 10;
const ANSWER =
  /^(before_read|after_read|post_task|topic_interest|perceived_quality|title_consistency),[1-5]$/;

let reader: string | undefined;
let segments: string[] = [];
let applied = 0;

const asText = (value: unknown, length: number): string | undefined =>
  typeof value === "string" || typeof value === "number"
    ? [...`${value}`].slice(0, length).join("")
    : undefined;

function apply([name, value]: Call): void {
  if (name === "reader") reader = asText(value, 128);
  else {
    const added = [value].flat().flatMap((each) => asText(each, 50) || []);
    segments = added[0] ? [...new Set([...segments, ...added])].slice(0, MAX_SEGMENTS) : [];
  }
}

getHost().parts.reader = ({ fields }, calls) => {
  calls.slice(applied).forEach(apply);
  applied = calls.length;
  fields.reader = fields.gpc ? undefined : reader;
  fields.segments = segments;
  fields.answers &&= Object.fromEntries(
    Object.entries(fields.answers)
      .filter((entry) => ANSWER.test(`${entry}`))
      .map(([question, value]) => [question, Number(value)]),
  );
};
