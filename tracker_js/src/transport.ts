import { makeBeacon } from "./beacon";
import { now } from "./browser";
import { hooks } from "./extras";
import { onServer } from "./settings";
import type { View } from "./view";

const HEARTBEAT_MS = 14_500; // so that the tick after it comes within 15 s
const MAX_BACK_OFF_S = 60;
const MAX_UNSENT = 10;

/** Beacons are cumulative, so only the latest of each view waits. */
export const unsent = new Map<View, string>();
let failures = 0;
let retryAt = 0;

function keep(view: View, beacon: string): void {
  if (unsent.set(view, beacon).size > MAX_UNSENT) unsent.delete([...unsent.keys()][0] as View);
}

async function post(beacon: string, view: View): Promise<void> {
  const { seq } = view.fields;
  let reply: Response | undefined;
  unsent.delete(view);
  try {
    // keepalive lets the request outlive the page.
    reply = await fetch(onServer("collect"), {
      method: "POST",
      body: beacon,
      keepalive: true,
      credentials: "omit",
    });
  } catch {}
  if (reply && reply.status < 500 && reply.status !== 429) failures = retryAt = 0;
  else {
    const asked = Number(reply?.headers.get("Retry-After")) || 0;
    // The jitter keeps a crowd from coming back at the same moment.
    const backOff = Math.min(2 ** ++failures, MAX_BACK_OFF_S) * (1 - Math.random() / 2);
    retryAt = now() + 1000 * Math.max(asked, backOff);
    if (seq === view.fields.seq) keep(view, beacon);
  }
  for (const hook of hooks) hook.fate?.(beacon, reply);
}

/** `urgent` ignores the back-off: there may be no later chance. */
export function drain(urgent?: boolean): void {
  if (urgent || now() >= retryAt) unsent.forEach(post);
}

export function send(view: View, end = false): void {
  for (const hook of hooks) hook.send?.(view);
  view.fields.end = +end;
  view.live = !end;
  view.due = end ? 0 : now() + HEARTBEAT_MS;
  keep(view, makeBeacon(view));
  view.fields.seq++;
  drain(end);
}
