// The running state. Events settle the time so far and ask for a look; a look reads the page,
// and the time since it was last settled belongs to what the look finds.
import { guarded, now } from "./browser";
import { differ, remap } from "./canvas";
import { applyCommands, isAllowed } from "./commands";
import { hooks, load, loading, parts } from "./extras";
import { closeGap } from "./gaps";
import { measure } from "./layout";
import { expireSearch, follow } from "./navigation";
import { beginStop, CONTINUES } from "./stops";
import { drain, send, unsent } from "./transport";
import type { Stop, View } from "./view";
import { readViewport } from "./viewport";

/** A look comes after the frame, when the layout is clean, and so forces none. */
const LOOK_DELAY_MS = 40;
/** Timers this late mean that the device slept: on Windows the monotonic clock runs on. */
const SLEEP_MS = 45_000;
/** Past this time without input the reader is gone, and heartbeats stop. */
const SILENCE_MS = 75_000;
const MAX_VIEW_MS = 86_400_000;

export let view: View | undefined;
/** The stop that time is counted for. */
let running: Stop | undefined;
let settledAt = 0;
let presentAt: number;
let lookIsDue = 0;
let lastPosition: number;
let left: boolean;
/** Another window has the focus. A page that never had it is being read all the same. */
let away: boolean;

const settle = (): void => {
  const ms = now() - settledAt;
  settledAt += ms;
  if (view && running && !away && ms < SLEEP_MS && view.time + ms < MAX_VIEW_MS) {
    running.ms += ms;
    view.time += ms;
    for (const hook of hooks) hook.time?.(view, ms);
  }
};

const notePresence = (): void => {
  presentAt = now();
  away = false;
  if (view) closeGap(view);
};

export const noteInput = (): void => {
  if (!lookIsDue) settle();
  notePresence();
};

/** Records where the reader is. Returns no stop when nothing can be read. */
const locate = (view: View): Stop | undefined => {
  const { found } = view;
  const body = found.body || document.body;
  const viewport = readViewport(body, found.blocks.at(-1)?.element.parentElement || body);
  const isCovered = viewport.bottom <= viewport.top;
  // A dialog often locks the page in a layout of its own, which is only better than none.
  const changed = isCovered && view.trail[0] ? undefined : measure(view, viewport);
  if (isCovered || changed === undefined) return undefined;
  for (const hook of hooks) hook.look?.(view, viewport);

  const { trail } = view;
  const stop = trail.at(-1);
  const box = remap(view.slots, viewport, viewport.offset);
  const moved = !stop || differ(stop.top, box.top);
  // Scroll anchoring changes the offset too, but leaves the same text on the screen.
  const position = viewport.offset + (visualViewport as VisualViewport).offsetTop;
  const byReader = moved && position !== lastPosition;
  lastPosition = position;
  if (byReader) notePresence();
  if (moved || changed || differ(stop.bottom, box.bottom)) {
    beginStop(trail, box, byReader && !changed ? 0 : CONTINUES);
  }
  return trail.at(-1);
};

export const look = (): void => {
  const before = view;
  const isSeen =
    !left && !document.hidden && !(document as { prerendering?: boolean }).prerendering;
  running = undefined;
  if (!isAllowed()) {
    view = undefined;
    unsent.clear();
  } else if (isSeen) {
    view = follow(view);
    const isPresent = parts.media?.(view, away);
    if (isPresent || !view.live) notePresence();
    else if (isPresent === false) away = true;
    view.live = true;
    applyCommands(view);
    running = locate(view);
  }
  settle();
  if (view && before?.live && (before !== view || !isSeen)) send(before, true);
  if (view?.live && !loading && settledAt >= view.due && settledAt - presentAt < SILENCE_MS) {
    send(view);
  }
  drain();
};

/** Looks at once. */
export const update = (): void => {
  settle();
  look();
};

export const refresh = guarded(() => {
  expireSearch();
  update();
});

export const lookSoon = (): void => {
  if (lookIsDue) return;
  settle();
  lookIsDue = setTimeout(
    guarded(() => {
      lookIsDue = 0;
      look();
    }),
    LOOK_DELAY_MS,
  );
};

/**
 * For `pageswap`, `pagehide` and `pageshow`. A page that comes back from the browser's cache is read
 * anew. `pageswap` is the safer end where it exists: by `pagehide`, Chromium has begun to take the
 * page apart, and has dropped the User-Agent that developer tools or a test had given it.
 */
export const noteTransition = (event: Event): void => {
  const wasLeft = left;
  left = event.type !== "pageshow";
  if (wasLeft && !left) view = undefined;
  update();
  drain(left);
};

/** For `focus` and `blur`. */
export const noteFocus = (event: Event): void => {
  if (event.target !== window) return;
  lookSoon();
  away = event.type === "blur";
  // The focus may have gone into an iframe that the search has not seen.
  if (away) {
    expireSearch();
    load("media");
  } else notePresence();
};

export const flush = (): void => {
  if (view) view.due = 0;
  update();
};
