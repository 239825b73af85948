// Lays the text and the regions out on the canvas.
import { rectOf } from "./browser";
import { type Box, differ, inPixels, type Knot, remap, unite } from "./canvas";
import type { View } from "./view";
import type { Viewport } from "./viewport";

/**
 * Returns whether text has moved, or a paragraph was hidden or shown. When the page has hidden all
 * of the text it returns nothing, and the view keeps its last layout.
 */
export const measure = (view: View, { offset, fold }: Viewport): boolean | undefined => {
  const { passages, trail, found, fields } = view;
  const rects = passages.map(({ element, target }) => {
    const rect = rectOf(target);
    return rect.height && rect.top < fold && element.checkVisibility?.() !== false ? rect : 0;
  });
  const laidOut = rects.filter((rect) => rect).length;
  if (!laidOut && passages.some((paragraph) => paragraph.box)) return undefined;
  // When a paywall cuts most of the text, what the reader had not reached was never shown.
  const reached = laidOut * 2 < passages.length ? (unite(trail)?.bottom as number) : Infinity;

  const knots: Knot[] = [];
  const text: Box[] = [];
  const place = (rect: Box) => remap(view.slots, rect, offset);
  let changed = false;
  let shift = 0;
  view.slots = [];
  passages.forEach((paragraph, index) => {
    const { box: before, toggles, element } = paragraph;
    const rect = rects[index];
    let box = rect ? place(rect) : undefined;
    if (!rect && before && before.top < reached) {
      const top = text.at(-1)?.bottom ?? before.top;
      box = { top, bottom: top + before.bottom - before.top };
      view.slots.push([top - shift, top], [top - shift, box.bottom]);
      shift += box.bottom - top;
    }
    paragraph.box = box;
    if (box) text.push(box);
    if (box && before) knots.push([before.top, box.top], [before.bottom, box.bottom]);
    const shown =
      rect && element.checkVisibility?.({ checkOpacity: true, checkVisibilityCSS: true }) !== false;
    if (toggles.length % 2 === +!!shown) {
      toggles.push(view.time);
      changed = true;
    }
  });

  if (knots.some((knot) => differ(...knot))) {
    view.trail = trail.map((stop) => ({ ...stop, ...remap(knots, stop) }));
    changed = true;
  }

  const boxesOf = (elements: (Element | undefined)[] = []): Box[] =>
    elements.flatMap((element) =>
      element && rectOf(element).height ? place(rectOf(element)) : [],
    );
  [fields.header, fields.body, fields.comments] = [
    boxesOf(found.header),
    text,
    boxesOf([found.comments]),
  ]
    .map(unite)
    .map((box) => box && inPixels(box));
  return changed;
};
