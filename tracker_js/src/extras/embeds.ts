// Iframes and players, in which a reader is present although the page gets no input.
import { all } from "../detect/dom";
import { getHost } from "../host";
import type { View } from "../view";

let hadFocus = false;
let focusedFrame: Element | null = null;

const isPlaying = ({ found: { body, media } }: View): boolean =>
  !!body &&
  [...media, ...all(body.closest("article,[data-rg-article]") || body, "video,audio")].some(
    (element) => element instanceof HTMLMediaElement && !element.paused,
  );

// Focus that moves into an iframe blurs the page, but is no pause. From then on the page gets no
// focus events either, so the focus has to be polled.
getHost().parts.embeds = (view, away) => {
  const active = document.activeElement;
  const frame = active?.matches("iframe") || active?.shadowRoot ? active : null;
  const hasFocus = document.hasFocus();
  const entered = !!frame && hasFocus && (frame !== focusedFrame || !hadFocus);
  const lost = hadFocus && !hasFocus;
  if (entered && view.found.comments?.contains(frame)) view.fields.interactions++;
  hadFocus = hasFocus;
  focusedFrame = frame;
  if (lost) return false;
  return entered || (!away && isPlaying(view)) || undefined;
};
