// The running state. Events settle the time so far and ask for a look; a look reads the page,
// and the time since it was last settled belongs to what the look finds.
import { guarded, now, rectOf } from "./browser";
import { differ, remap } from "./canvas";
import { applyCommands } from "./commands";
import { isAllowed } from "./consent";
import { describe } from "./describe";
import { hasTeasers } from "./detect";
import { hooks, loadExtra } from "./extras";
import { closeGap } from "./gaps";
import type { Host } from "./host";
import { isPlaying } from "./interactions";
import { type Change, measure } from "./layout";
import { follow } from "./navigation";
import { checkFocus, isAway, isSeen, setAway } from "./presence";
import { settings } from "./settings";
import { beginStop, SHIFTED } from "./stops";
import { drain, send, unsent } from "./transport";
import type { View } from "./view";
import { readViewport } from "./viewport";

/** A look comes after the frame, when the layout is clean, and so forces none. */
const LOOK_DELAY_MS = 40;
/** Timers this late mean that the device slept: on Windows the monotonic clock runs on. */
const SLEEP_MS = 45_000;
/** Past this time without input the reader is gone, and heartbeats stop. */
const SILENCE_MS = 75_000;
const MAX_VIEW_MS = 86_400_000;

export let view: View | undefined;
let counting = false;
let settledAt = 0;
let inputAt = 0;
let lookIsDue = false;
let scrolled = 0;
let outline = "";
let change: Change | undefined;

export const host: Host = {
  settings,
  hooks,
  current: () => view,
  flush() {
    update();
    if (view) send(view, !view.live);
  },
};

function settle(): void {
  const elapsed = now() - settledAt;
  const stop = view?.stops.at(-1);
  settledAt += elapsed;
  if (view && stop && counting && !isAway() && elapsed > 0 && elapsed < SLEEP_MS) {
    const ms = Math.min(elapsed, MAX_VIEW_MS - view.time);
    stop.ms += ms;
    view.time += ms;
    for (const hook of hooks) hook.time?.(view, ms);
  }
}

function notePresence(): void {
  inputAt = now();
  setAway(false);
  if (view) closeGap(view);
}

export function noteInput(): void {
  if (!lookIsDue) settle();
  notePresence();
}

/** Records where the reader is. Returns whether any of the page can be read. */
function locate(current: View, thorough: boolean): boolean {
  const { found, stops } = current;
  const body = (found.kind !== "page" && found.body) || document.body;
  const viewport = readViewport(body);
  const covered = viewport.bottom - viewport.top < 1;
  // A dialog often locks the page in a layout of its own.
  if (covered && stops[0]) return false;

  // While the reader scrolls, the text is measured again only if its outline has changed.
  const rect = rectOf(body);
  const latest = `${[rect.top + viewport.offset, rect.width, rect.height].map(Math.round)}`;
  if (thorough || latest !== outline) change = measure(current, viewport.offset);
  else change &&= {};
  outline = latest;
  if (covered || !change) return false;

  const box = remap(current.slots, viewport);
  const stop = stops.at(-1);
  const moved = !stop || differ(stop.top, box.top);
  // Scroll anchoring changes the offset too, but leaves the same text on the screen.
  const byReader = moved && differ(scrolled, viewport.scrolled);
  scrolled = viewport.scrolled;
  if (byReader) notePresence();
  if (moved || change.toggled || differ(stop.bottom, box.bottom)) {
    beginStop(stops, box, stop && (change.moved || !byReader) ? SHIFTED : 0);
  }
  return true;
}

function look(thorough: boolean): void {
  counting = false;
  if (!isAllowed()) {
    view = undefined;
    unsent.clear();
  } else if (!isSeen()) {
    if (view?.live) {
      applyCommands(view);
      send(view, true);
    }
  } else {
    const before = view;
    const foundBefore = view?.found;
    view = follow(view, thorough);
    if (before?.live && before !== view) send(before, true);
    if (before !== view || !view.live) notePresence();
    view.live = true;
    const isNew = view.found !== foundBefore;
    if (thorough || isNew) describe(view);
    if (checkFocus(view)) notePresence();
    applyCommands(view);
    counting = locate(view, thorough || isNew);
    settle();
    if (thorough && !isAway() && isPlaying(view)) notePresence();
    if (settledAt >= view.due && settledAt - inputAt < SILENCE_MS) send(view);
    if (isNew && hasTeasers(view.found, settings)) loadExtra("teasers", host);
    if (view.surveyed && view.paragraphs[0]) loadExtra("survey", host);
  }
  settle();
}

export function tick(): void {
  drain();
  look(true);
}

/** Looks at once. */
export function update(): void {
  settle();
  look(true);
}

export function lookSoon(): void {
  if (lookIsDue) return;
  settle();
  lookIsDue = true;
  setTimeout(
    guarded(() => {
      lookIsDue = false;
      look(false);
    }),
    LOOK_DELAY_MS,
  );
}

/** A page that comes back from the back and forward cache is read anew. */
export function forgetView(): void {
  view = undefined;
}
