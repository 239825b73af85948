// Asks a sampled reader three questions, near the end of the article or as they turn to leave.
// Asking only those who finish would hear only from those who liked it.
import { listen } from "../browser";
import { getHost, type HostView } from "../host";
import type { View } from "../view";
import { ask } from "./parts/questions";

/** A shorter view is a bounce. */
const MIN_READING_MS = 10_000;
/** The share of the paragraphs that a reader must have come past. */
const MIN_PROGRESS = 0.7;

const host = getHost();
const asked = new WeakSet<HostView>();
let open: { view: HostView; remove: () => void } | undefined;
let isDismissed = false;

function isNearEnd({ found }: HostView): boolean {
  const boxes = found.blocks.map(({ target }) => target.getBoundingClientRect());
  const shown = boxes.filter((box) => box.height);
  const mark = shown[Math.floor(shown.length * MIN_PROGRESS)];
  return !!mark && mark.top < innerHeight;
}

/** An answer belongs to the article that it was asked about, so the survey goes with its view. */
function removeIfStale(): void {
  if (open && open.view !== host.current()) {
    open.remove();
    open = undefined;
  }
}

function answer(name: string, value: number): void {
  removeIfStale();
  if (!open) return;
  window.readgauge("answer", { [name]: value });
  host.flush();
}

/** On a phone, leaving begins with scrolling back up by a screen or more. */
function hasTurnedBack({ trail }: View): boolean {
  const here = trail.at(-1);
  return !!here && trail.some((stop) => stop.ms >= 1000 && stop.top >= here.bottom);
}

const isDue = (view: HostView): boolean =>
  !!(view.surveyed && view.found.body) &&
  !isDismissed &&
  !asked.has(view) &&
  view.time >= MIN_READING_MS;

function show(view: HostView): void {
  asked.add(view);
  const remove = ask(host.settings, answer, () => {
    isDismissed = true;
  });
  open = { view, remove };
}

host.hooks.push({
  look(view) {
    removeIfStale();
    if (isDue(view) && (isNearEnd(view) || hasTurnedBack(view))) show(view);
  },
});

// The pointer leaves the page for the tabs or the back button.
listen("mouseout", (event) => {
  const { relatedTarget, clientY } = event as MouseEvent;
  const view = host.current();
  removeIfStale();
  if (view && isDue(view) && !relatedTarget && clientY <= 0) show(view);
});
