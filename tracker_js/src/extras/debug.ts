// The ?rg-debug overlay: outlines what was detected, and shows what became of each beacon.
import { marked, type Part } from "../detect/markup";
import { findMedia } from "../detect/media";
import { getHost, type HostView } from "../host";
import { type Card, findCards } from "./parts/cards";
import { closeButton, float, make, PANEL } from "./parts/elements";
import { outlines } from "./parts/outlines";

const REFRESH_MS = 500;
const BEACONS_SHOWN = 6;
const PARTS: Part[] = ["article", "header", "body", "comments", "ignore", "teaser"];
const [GOOD, DOUBTFUL, BAD] = ["#15803d", "#92400e", "#b91c1c"];

const host = getHost();
const { settings } = host;
const frames = make("div", {});
const facts = make("div", { margin: "6px 0" });
const waiting = line("No beacon has been answered yet.");
const fates = make("div", { paddingTop: "6px", borderTop: "1px solid #ccc" }, waiting);
const panel = make(
  "section",
  { ...PANEL, fontSize: "13px", overflowWrap: "anywhere" },
  make("strong", {}, `Readgauge on ${settings.site || location.hostname}`),
  facts,
  fates,
  closeButton("Close", close),
);
panel.setAttribute("aria-label", "Readgauge debug");
const holder = float("readgauge-debug", frames, panel);
let media: Element[] = [];
let cards: Card[] = [];

function line(text: string, color = ""): HTMLElement {
  return make("div", { color }, text);
}

function selectorProblems(part: Part): HTMLElement[] {
  const selector = settings[part];
  try {
    if (!selector || document.querySelector(selector)) return [];
    return [line(`data-${part} matches nothing here: ${selector}`, DOUBTFUL)];
  } catch {
    return [line(`data-${part} is no valid selector: ${selector}`, BAD)];
  }
}

function describe({ fields, time, found }: HostView): HTMLElement[] {
  const origin = (part: Part, isFound: unknown) => {
    if (!isFound) return "none";
    return marked(document.body, settings, part)[0] ? "by markup" : "detected";
  };
  const article = [
    `Header: ${origin("header", found.header?.[0])}`,
    `Body: ${origin("body", found.body)}, ${found.blocks.length} paragraphs`,
    `Comments: ${origin("comments", found.comments)}`,
  ];
  return [
    `Kind: ${found.kind === "page" ? "page (no article)" : found.kind}`,
    `View ${String(fields.view).slice(0, 8)}: ${Math.floor(time / 1000)} s counted`,
    ...(found.kind === "page" ? [] : article),
    `Teasers: ${origin("teaser", cards[0])}${cards[0] ? `, ${cards.length}` : ""}`,
  ].map((text) => line(text));
}

function verdict(reply?: Response): [text: string, colour: string] {
  if (!reply) return ["no answer: the collector is down, or blocked by a CSP or extension", BAD];
  const reason = reply.headers.get("Readgauge-Refused");
  const status = reason ? `${reply.status}: ${reason}` : reply.status;
  if (reply.status === 204) return ["stored", GOOD];
  if (reply.status === 202) return [`left out as a bot (${status})`, DOUBTFUL];
  if (reply.status === 429 || reply.status >= 500) return [`to be resent (${status})`, DOUBTFUL];
  if (reply.ok) return [`answered, but not by a collector (${status}): check data-api`, BAD];
  return [`refused (${status})`, BAD];
}

function showFate(beacon: string, reply?: Response): void {
  const [text, colour] = verdict(reply);
  waiting.remove();
  fates.prepend(
    line(`Beacon ${JSON.parse(beacon).seq}, ${new Blob([beacon]).size} B: ${text}`, colour),
  );
  fates.children[BEACONS_SHOWN]?.remove();
}

function draw(): void {
  const view = host.current();
  frames.replaceChildren(...(view ? outlines(view.found, media, cards) : []));
}

function refresh(): void {
  const view = host.current();
  const idle = "No view: the page is not yet seen, consent is awaited, or this browser opted out.";
  media = view ? findMedia(view.found, settings) : [];
  cards = view ? findCards(view.found, settings) : [];
  facts.replaceChildren(
    ...(view ? describe(view) : [line(idle, DOUBTFUL)]),
    ...PARTS.flatMap(selectorProblems),
  );
  draw();
}

function close(): void {
  clearInterval(timer);
  removeEventListener("scroll", draw, true);
  holder.remove();
}

const timer = setInterval(refresh, REFRESH_MS);
addEventListener("scroll", draw, true);
host.hooks.push({ fate: showFate });
refresh();
