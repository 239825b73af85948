// Pictures, players and iframes: where they lie, and whether they show the reader present.
import { rectOf } from "../browser";
import { type Box, inPixels, remap, unite } from "../canvas";
import type { Found } from "../detect";
import { all } from "../detect/dom";
import { findMedia } from "../detect/media";
import { getHost } from "../host";
import type { View } from "../view";
import type { Viewport } from "../viewport";

const MAX_MEDIA = 100;
/** Anything lower is an icon. */
const MIN_HEIGHT_PX = 50;
const [IMAGE, VIDEO] = [0, 1];

const host = getHost();
const mediaBySearch = new WeakMap<Found, Element[]>();
let hadFocus = false;
let focusedFrame: Element | null = null;

function mediaOf(found: Found): Element[] {
  const media = mediaBySearch.get(found) || findMedia(found, host.settings).slice(0, MAX_MEDIA);
  mediaBySearch.set(found, media);
  return media;
}

/** Puts the media on the canvas, and stretches the header and the body to hold theirs. */
function placeMedia({ found, fields, slots }: View, { offset, fold }: Viewport): void {
  fields.media = mediaOf(found).flatMap((element) => {
    const rect = rectOf(element);
    if (rect.height < MIN_HEIGHT_PX || rect.top >= fold) return [];
    const box = remap(slots, rect, offset);
    const region = found.body?.contains(element) ? "body" : "header";
    const [top, height] = fields[region] || inPixels(box);
    fields[region] = inPixels(unite([box, { top, bottom: top + height }]) as Box);
    return [element.matches("img") ? IMAGE : VIDEO, ...inPixels(box)];
  });
}

function isPlaying(found: Found): boolean {
  const story = found.body?.closest("article,[data-rg-article]") || found.body;
  return [...mediaOf(found), ...(story ? all(story, "video,audio") : [])].some(
    (element) => element instanceof HTMLMediaElement && !element.paused,
  );
}

host.hooks.push({ look: placeMedia });

// Focus that moves into an iframe blurs the page, but is no pause. From then on the page gets no
// focus events either, so the focus has to be polled.
host.parts.media = (view, away) => {
  const active = document.activeElement;
  const frame = active?.matches("iframe") || active?.shadowRoot ? active : null;
  const hasFocus = document.hasFocus();
  const entered = !!frame && hasFocus && frame !== focusedFrame;
  const isBack = !!frame && hasFocus && !hadFocus;
  const lost = hadFocus && !hasFocus;
  if (entered && view.found.comments?.contains(frame)) view.fields.interactions++;
  hadFocus = hasFocus;
  if (hasFocus) focusedFrame = frame;
  if (lost) return false;
  return entered || isBack || (!away && isPlaying(view.found)) || undefined;
};
