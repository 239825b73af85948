// Records which teasers were on screen, for how long, and which were clicked. Changes no link.
import { guarded, listen } from "../browser";
import { getHost, type HostView } from "../host";
import type { Viewport } from "../viewport";
import { findCards } from "./parts/cards";

const MAX_SENT = 150;
/** What teasers may take of a beacon, which on an article also holds the paragraphs. */
const ROOM_ON_LIST = 11_500;
const ROOM_ON_ARTICLE = 3000;
const MAX_REMEMBERED = 2000;
const MAX_URL_LENGTH = 2000;
const RESCAN_DELAY_MS = 500;

interface Teaser {
  url: string;
  path: string;
  position: number;
}
interface Impression {
  position: number;
  ms: number;
  clicked: number;
}

const host = getHost();
/** By URL: a story that is offered twice on a page makes one impression. */
const impressions = new WeakMap<HostView, Map<string, Impression>>();
const onScreen = new Set<Element>();
/** Mostly outside the viewport, from which fixed bars are taken away. */
let covered = new Set<Element>();
let teasers = new Map<Element, Teaser>();
let scannedView: HostView | undefined;
let rescan = 0;

const watcher = new IntersectionObserver(
  (entries) => {
    for (const { target, intersectionRatio, boundingClientRect } of entries) {
      if (intersectionRatio >= 0.5 && boundingClientRect.height) onScreen.add(target);
      else onScreen.delete(target);
    }
  },
  { threshold: 0.5 },
);

/** Without its fragment, unless that is a route; and without the origin, where it is the page's. */
function shortUrl({ origin, pathname, search, hash }: HTMLAnchorElement): string {
  const isLocal = origin === location.origin && !pathname.startsWith("//");
  return (isLocal ? "" : origin) + pathname + search + (/^#[/!]/.test(hash) ? hash : "");
}

function scan(): void {
  rescan = 0;
  scannedView = host.current();
  if (!scannedView) return;
  const before = teasers;
  teasers = new Map(
    findCards(scannedView.found, host.settings).map(({ element, link }, index) => [
      element,
      { url: shortUrl(link), path: link.pathname, position: index + 1 },
    ]),
  );
  for (const element of teasers.keys()) watcher.observe(element);
  for (const element of before.keys()) {
    if (!teasers.has(element)) {
      watcher.unobserve(element);
      onScreen.delete(element);
    }
  }
}

function impressionOf(view: HostView, { url, position }: Teaser): Impression {
  const seen = impressions.get(view) || new Map<string, Impression>();
  const impression = seen.get(url) || { position, ms: 0, clicked: 0 };
  impressions.set(view, seen);
  if (url.length <= MAX_URL_LENGTH && seen.size < MAX_REMEMBERED) seen.set(url, impression);
  return impression;
}

/** The observer knows the window and what scrollers cut off, but not what lies on top. */
function findCovered(_: HostView, { top, bottom }: Viewport): void {
  const isCovered = (element: Element) => {
    const box = element.getBoundingClientRect();
    return Math.min(box.bottom, bottom) - Math.max(box.top, top) < box.height / 2;
  };
  covered = new Set([...teasers.keys()].filter(isCovered));
}

function countTime(view: HostView, ms: number): void {
  if (view !== scannedView) rescan ||= setTimeout(guarded(scan));
  const shown = [...onScreen].flatMap((element) =>
    covered.has(element) ? [] : teasers.get(element) || [],
  );
  for (const impression of new Set(shown.map((teaser) => impressionOf(view, teaser)))) {
    impression.ms += ms;
  }
}

function countClick(event: MouseEvent): void {
  const view = host.current();
  const path = event.composedPath();
  const link = path.find((target) => target instanceof HTMLAnchorElement);
  // The right button opens a menu, and what is chosen there cannot be known.
  if (!view || !link || event.button > 1) return;
  if (rescan) scan();
  const teaser = path.map((target) => teasers.get(target as Element)).find(Boolean);
  // A card's other links lead to its author or section.
  if (teaser?.path !== link.pathname) return;
  Object.assign(impressionOf(view, teaser), { position: teaser.position, clicked: 1 });
  host.flush();
}

/** Clicks first, then the longest seen, for as long as there is room. */
function report(view: HostView): void {
  let room = view.found.kind === "page" ? ROOM_ON_LIST : ROOM_ON_ARTICLE;
  const rows = [...(impressions.get(view) || [])]
    .filter(([, { ms, clicked }]) => clicked || ms >= 1)
    .sort(([, a], [, b]) => b.clicked - a.clicked || b.ms - a.ms)
    .slice(0, MAX_SENT)
    .map(([url, { position, ms, clicked }]) => [url, position, Math.round(ms), clicked])
    .filter((row) => {
      room -= JSON.stringify(row).length + 1;
      return room >= 0;
    });
  if (rows[0]) view.fields.teasers = rows;
}

const bringsLinks = (node: Node) =>
  node instanceof Element && (node.matches("a") || node.querySelector("a"));

new MutationObserver((changes) => {
  if (changes.some((change) => change.attributeName || [...change.addedNodes].some(bringsLinks))) {
    rescan ||= setTimeout(guarded(scan), RESCAN_DELAY_MS);
  }
}).observe(document, { childList: true, subtree: true, attributeFilter: ["href"] });
listen("click auxclick", (event) => countClick(event as MouseEvent));
host.hooks.push({ look: findCovered, time: countTime, send: report });
guarded(scan)();
