import { guarded, listen } from "./browser";
import { command } from "./commands";
import { readOptOut } from "./consent";
import { loadExtra } from "./extras";
import { recordInteraction } from "./interactions";
import { watchContent } from "./navigation";
import { noteBlur, setLeft } from "./presence";
import { settings } from "./settings";
import { forgetView, host, lookSoon, noteInput, tick, update, view } from "./tracker";
import { drain } from "./transport";

const TICK_MS = 1000;

function start(): void {
  const queued = window.readgauge?.q || [];
  readOptOut();
  for (const [name, value] of queued) guarded(command)(name, value);
  window.readgauge = guarded((name, value) => {
    // First follow a change of URL, so that the call goes to the view that it is about.
    if (!/^(consent|optOut)$/.test(name)) update();
    command(name, value);
    update();
  });
  window.readgauge.loaded = true;

  listen("pointermove pointerdown mousemove touchstart keydown wheel", noteInput);
  listen("scroll resize popstate click", lookSoon);
  listen("click auxclick submit", (event) => view && recordInteraction(view, event));
  listen("visibilitychange prerenderingchange DOMContentLoaded", update);
  listen("focus blur", (event) => {
    if (event.target !== window) return;
    lookSoon();
    noteBlur(event.type === "blur");
    if (event.type === "focus") noteInput();
  });
  listen("pagehide", () => {
    setLeft(true);
    drain(true);
    update();
  });
  listen("pageshow", (event) => {
    if (!(event as PageTransitionEvent).persisted) return;
    setLeft(false);
    forgetView();
    update();
  });
  visualViewport?.addEventListener("scroll", guarded(lookSoon));
  watchContent();
  setInterval(guarded(tick), TICK_MS);
  if (/[?&]rg-debug\b/.test(location.search)) guarded(loadExtra)("debug", host);
  update();
}

if (settings.site && !window.readgauge?.loaded) guarded(start)();
