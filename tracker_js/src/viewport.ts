// Which part of the page can really be seen.
import { rectOf } from "./browser";
import type { Box } from "./canvas";
import { all } from "./detect/dom";
import { nameOf } from "./detect/furniture";
import { need } from "./extras";

const MAX_DIALOG_LINKS = 9;
/** A bar may float this far from the edge of the screen. */
const INSET = 20;

/** On the screen. It has no height while a dialog covers the text. */
export interface Viewport extends Box {
  /** Added to a position on the screen, it gives the position on the page. */
  offset: number;
  /** Where a "read more" fold cuts the text off. */
  fold: number;
}

const parentOf = (element: Element): Element | null =>
  element.parentElement || (element.parentNode as ShadowRoot).host;

export const readViewport = (body: Element, inner: Element): Viewport => {
  const { pageTop, width, height } = visualViewport as VisualViewport;
  // Safari's rubber band pulls the position out of its range.
  const range = (document.scrollingElement || body).scrollHeight - height;
  const top = Math.max(0, Math.min(pageTop, range)) - scrollY;
  const viewport = { top, bottom: top + height, offset: scrollY, fold: Infinity };
  for (let element = inner; element.parentElement; element = element.parentElement) {
    if (element.scrollHeight > element.clientHeight + 9) need("frames")?.(viewport, element);
  }

  const column = rectOf(body);
  const x = column.x + column.width / 2 || width / 2; // `display: contents` has no box
  // A tall box that sticks inside the text is part of the reading: a graphic, or an app's frame.
  const isContent = (element: Element) =>
    body.contains(element) &&
    rectOf(element).height > height / 2 &&
    (body !== document.body || all(element, "a")[MAX_DIALOG_LINKS]);
  const overlayAt = (y: number, positions = /fixed|sticky/): Box | undefined => {
    let element = document.elementFromPoint(x, y);
    // Some consent platforms keep their dialog in a shadow root.
    element = element?.shadowRoot?.elementFromPoint(x, y) || element;
    for (; element && !element.contains(body); element = parentOf(element)) {
      const covers = /paywall|consent|dialog/.test(nameOf(element))
        ? /fixed|sticky|absolute/.test(getComputedStyle(element).position)
        : positions.test(getComputedStyle(element).position) && !isContent(element);
      if (covers) return rectOf(element);
    }
    return undefined;
  };
  // Bars may be stacked, and the backdrop of a dialog is a bar as tall as the screen.
  for (let bars = 2; bars--; )
    viewport.top = overlayAt(viewport.top + INSET)?.bottom ?? viewport.top;
  viewport.bottom = overlayAt(viewport.bottom - INSET)?.top ?? viewport.bottom;
  // What is sticky covers nothing until it reaches an edge.
  if (overlayAt((viewport.top + viewport.bottom) / 2, /fixed/)) viewport.bottom = viewport.top;
  return viewport;
};
