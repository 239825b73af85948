// Asks a sampled reader three questions, once they have really read the article.
import { getHost, type HostView } from "../host";
import { ask } from "./parts/questions";

const MIN_READING_MS = 15_000;
/** The share of the paragraphs that a reader must have come past. */
const MIN_PROGRESS = 0.7;
const CHECK_DELAY_MS = 200;

const host = getHost();
const asked = new WeakSet<HostView>();
let isCheckDue = false;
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

function askIfRead(): void {
  const view = host.current();
  isCheckDue = false;
  removeIfStale();
  if (!view?.surveyed || isDismissed || asked.has(view)) return;
  if (view.time >= MIN_READING_MS && isNearEnd(view)) {
    asked.add(view);
    const remove = ask(host.settings, answer, () => {
      isDismissed = true;
    });
    open = { view, remove };
  }
}

host.hooks.push({
  // Time is also counted in scroll handlers, where reading boxes would force a layout.
  time() {
    if (!isCheckDue) setTimeout(askIfRead, CHECK_DELAY_MS);
    isCheckDue = true;
  },
});
