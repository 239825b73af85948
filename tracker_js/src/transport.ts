import { toBeacon } from "./beacon";
import { now } from "./browser";
import { hooks, need } from "./extras";
import { onServer } from "./settings";
import type { View } from "./view";

const HEARTBEAT_MS = 14_000; // so that the tick after it comes within 15 s
const MAX_BACK_OFF_MS = 60_000;
const MAX_UNSENT = 10;
/** A beacon of this many characters fetches the shrinker, and goes as it is until that comes. */
const GROWING = 8000;

/** Beacons are cumulative, so only the latest of each view waits. */
export const unsent = new Map<View, string>();
let backOff = 0;
let retryAt = 0;

const post = async (beacon: string, view: View): Promise<void> => {
  const { seq } = view.fields;
  unsent.delete(view);
  // keepalive lets an end outlive the page. Its 64 KB are shared, and heartbeats must not fill them.
  const reply = await fetch(onServer("collect"), {
    method: "POST",
    body: beacon,
    keepalive: !view.live,
    credentials: "omit",
  }).catch(() => undefined);
  if ((reply?.status as number) < 429) backOff = retryAt = 0;
  else {
    // The jitter keeps a crowd from coming back at the same moment.
    backOff = Math.min(backOff * 2 + 1000 * Math.random() + 1000, MAX_BACK_OFF_MS);
    retryAt = now() + Math.max(backOff, +(reply?.headers.get("Retry-After") as string) * 1000 || 0);
    if (seq === view.fields.seq && unsent.size < MAX_UNSENT) unsent.set(view, beacon);
  }
  for (const hook of hooks) hook.fate?.(beacon, reply);
};

/** `urgent` ignores the back-off: there may be no later chance. */
export const drain = (urgent?: boolean): void => {
  if (urgent || now() >= retryAt) unsent.forEach(post);
};

export const send = (view: View, end?: boolean): void => {
  for (const hook of hooks) hook.send?.(view);
  view.fields.end = end;
  view.live = !end;
  view.due = end ? 0 : now() + HEARTBEAT_MS;
  const whole = JSON.stringify(toBeacon(view));
  unsent.set(view, (whole[GROWING] && need("shrink")?.(view, toBeacon)) || whole);
  view.fields.seq++;
  drain(end);
};
