import { guarded, listen } from "./browser";
import { command, readConsent } from "./commands";
import { load } from "./extras";
import { recordInteraction } from "./interactions";
import { noteMutations } from "./navigation";
import { settings } from "./settings";
import {
  look,
  lookSoon,
  noteFocus,
  noteInput,
  noteTransition,
  refresh,
  update,
  view,
} from "./tracker";

const TICK_MS = 1000;

guarded(() => {
  if (!settings.site || window.readgauge?.loaded) return;
  guarded(readConsent)();
  for (const call of window.readgauge?.q || []) command(...call);
  window.readgauge = guarded((name, value) => {
    command(name, value);
    update();
  });
  window.readgauge.loaded = true;

  listen("pointermove pointerdown mousemove touchstart keydown wheel", noteInput);
  listen("scroll resize click", lookSoon);
  listen("click auxclick submit", (event) => view && recordInteraction(view, event));
  listen("visibilitychange", update);
  listen("pageswap pagehide pageshow", noteTransition);
  listen("focus blur", noteFocus);
  listen("play", refresh);
  new MutationObserver(guarded(noteMutations)).observe(document, {
    characterData: true,
    childList: true,
    subtree: true,
  });
  setInterval(guarded(look), TICK_MS);
  if (/rg-debug/.test(location.search)) load("debug");
  update();
})();
