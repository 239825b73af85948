// Text inside a box that is too small for it: an inner scroller, or a "read more" fold.
import { rectOf } from "../browser";
import { getHost } from "../host";
import type { Viewport } from "../viewport";

/** Past a scroller, an outer box cuts off no text: it only frames the scroller. */
const inScroller = new WeakSet<Viewport>();

// Called for each ancestor of the text that overflows, the innermost first.
getHost().parts.frames = (viewport, element) => {
  const { top, bottom } = rectOf(element);
  const { scrollTop, scrollHeight, clientHeight } = element;
  const { overflowY } = getComputedStyle(element);
  // The body's overflow mostly belongs to the window.
  const isBody = element === document.body;
  if (isBody && (!scrollTop || element === document.scrollingElement)) return;
  // Hiding the overflow-x alone makes overflow-y `auto`, and a margin then sticks out a little.
  if (scrollTop || (/auto|scroll/.test(overflowY) && scrollHeight > clientHeight * 1.1)) {
    const bounce = Math.max(0, Math.min(scrollTop, scrollHeight - clientHeight)) - scrollTop;
    viewport.top = Math.max(viewport.top, top) + bounce;
    viewport.bottom = Math.min(viewport.bottom, bottom) + bounce;
    viewport.offset += scrollTop;
    inScroller.add(viewport);
  } else if (/hidden|clip/.test(overflowY) && !inScroller.has(viewport)) {
    viewport.fold = Math.min(viewport.fold, bottom);
  }
};
