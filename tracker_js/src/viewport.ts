// Which part of the page can really be seen.
import { html, rectOf } from "./browser";
import type { Box } from "./canvas";

export interface Viewport extends Box {
  /** Added to a position on the screen, it gives the position on the page. */
  offset: number;
  /** How far the reader has scrolled or panned. */
  scrolled: number;
}

export const isScroller = (element: Element): boolean =>
  element !== document.scrollingElement &&
  (!!element.scrollTop ||
    // The body's overflow belongs to the window, and hiding the overflow-x alone makes y `auto`.
    (!element.contains(document.body) &&
      element.scrollHeight > element.clientHeight * 1.1 &&
      /auto|scroll/.test(getComputedStyle(element).overflowY)));

/** How far Safari's rubber band has pulled a position out of its range. */
const overscroll = (position: number, range: number): number =>
  position - Math.max(0, Math.min(position, range));

/** The box of a dialog or a fixed bar at a point of the screen. */
function overlayAt(x: number, y: number, body: Element): Box | undefined {
  let element = document.elementFromPoint(x, y);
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
}

/** In page coordinates; it has no height while a dialog covers the text. */
export function readViewport(body: Element): Viewport {
  const visual = visualViewport as VisualViewport;
  const pageHeight = (document.scrollingElement || html).scrollHeight;
  let offset = scrollY;
  let top = visual.pageTop - offset;
  let bottom = top + visual.height;
  let bounce = overscroll(visual.pageTop, pageHeight - visual.height);
  const panned = top;

  for (let element: Element | null = body; element; element = element.parentElement) {
    if (isScroller(element)) {
      const frame = rectOf(element);
      top = Math.max(top, frame.top);
      bottom = Math.min(bottom, frame.bottom);
      offset += element.scrollTop;
      bounce += overscroll(element.scrollTop, element.scrollHeight - element.clientHeight);
    }
  }

  const column = rectOf(body);
  const x = Math.min(column.left + column.width / 2, innerWidth - 1) || innerWidth / 2;
  // Bars may be stacked, and the backdrop of a dialog is a bar as tall as the screen.
  for (let bars = 0; bars < 3; bars++) {
    const above = overlayAt(x, top + 1, body);
    const below = overlayAt(x, bottom - 1, body);
    if (!above && !below) break;
    top = Math.max(top, above?.bottom ?? top);
    bottom = Math.min(bottom, below?.top ?? bottom);
  }
  const middle = overlayAt(x, (top + bottom) / 2, body);
  if (middle && middle.bottom - middle.top > (bottom - top) / 4) bottom = top;

  const shift = offset - bounce;
  return { top: top + shift, bottom: bottom + shift, offset, scrolled: shift + panned };
}
