// Which part of the page can really be seen.
import { rectOf } from "./browser";
import type { Box } from "./canvas";
import { need } from "./extras";

/** On the screen. It has no height while a dialog covers the text. */
export interface Viewport extends Box {
  /** Added to a position on the screen, it gives the position on the page. */
  offset: number;
  /** Where a "read more" fold cuts the text off. */
  fold: number;
}

export const readViewport = (body: Element, inner: Element): Viewport => {
  const { pageTop, height } = visualViewport as VisualViewport;
  // Safari's rubber band pulls the position out of its range.
  const range = (document.scrollingElement as Element).scrollHeight - height;
  const top = Math.max(0, Math.min(pageTop, range)) - scrollY;
  const viewport = { top, bottom: top + height, offset: scrollY, fold: Infinity };
  for (let element = inner; element.parentElement; element = element.parentElement) {
    if (element.scrollHeight > element.clientHeight + 9) need("frames")?.(viewport, element);
  }

  const column = rectOf(body);
  const overlayAt = (y: number): Box | undefined => {
    let element = document.elementFromPoint(column.x + column.width / 2, y);
    for (; element && !element.contains(body); element = element.parentElement) {
      if (
        element.matches("dialog,[role$=dialog]") ||
        // What sticks inside the text, such as a graphic, is part of the reading.
        (!body.contains(element) && /fixed|sticky/.test(getComputedStyle(element).position))
      ) {
        return rectOf(element);
      }
    }
    return undefined;
  };
  // Bars may be stacked, and the backdrop of a dialog is a bar as tall as the screen.
  for (let bars = 2; bars--; ) viewport.top = overlayAt(viewport.top + 1)?.bottom ?? viewport.top;
  viewport.bottom = overlayAt(viewport.bottom - 1)?.top ?? viewport.bottom;
  if (overlayAt((viewport.top + viewport.bottom) / 2)) viewport.bottom = viewport.top;
  return viewport;
};
