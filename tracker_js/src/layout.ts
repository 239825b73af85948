// Lays the text and the regions out on the canvas.
import { rectOf } from "./browser";
import { addKnot, type Box, differ, encode, type Knot, remap, unite } from "./canvas";
import type { View } from "./view";
import { isScroller } from "./viewport";

const MIN_MEDIA_PX = 50;
const MAX_TOGGLES = 20;

export interface Change {
  /** Text has moved on the canvas. */
  moved?: boolean;
  /** A paragraph was hidden or shown. */
  toggled?: boolean;
}

/** Where an ancestor cuts its content off, as a "read more" fold does. */
function foldOf(element: Element | null, known: Map<Element, number>): number {
  if (!element || element === document.body) return Infinity;
  let fold = known.get(element);
  if (fold === undefined) {
    const clips = /hidden|clip/.test(getComputedStyle(element).overflowY);
    fold = isScroller(element)
      ? Infinity
      : Math.min(clips ? rectOf(element).bottom : Infinity, foldOf(element.parentElement, known));
    known.set(element, fold);
  }
  return fold;
}

const isVisible = (element: Element, strictly?: boolean): boolean =>
  element.checkVisibility?.({ checkOpacity: strictly, checkVisibilityCSS: strictly }) !== false;

/** Returns nothing, and changes nothing, when the page has hidden all of the text. */
export function measure(view: View, offset: number): Change | undefined {
  const { paragraphs, stops, found, fields } = view;
  const folds = new Map<Element, number>();
  const rects = paragraphs.map(({ element, target }) => {
    const rect = rectOf(target);
    const fold = foldOf(target === element ? element.parentElement : element, folds);
    return rect.height && rect.top < fold && isVisible(element) ? rect : undefined;
  });
  const laidOut = rects.filter(Boolean).length;
  if (!laidOut && paragraphs.some((paragraph) => paragraph.box)) return undefined;
  // When a paywall cuts most of the text, what the reader had not reached was never shown.
  const reached = laidOut * 2 < paragraphs.length ? (unite(stops)?.bottom ?? 0) : Infinity;

  const change: Change = {};
  const knots: Knot[] = [];
  const slots: Knot[] = [];
  const text: Box[] = [];
  let shift = offset;
  paragraphs.forEach((paragraph, index) => {
    const { box: before, toggles } = paragraph;
    const rect = rects[index];
    let box: Box | undefined;
    if (rect) box = { top: rect.top + shift, bottom: rect.bottom + shift };
    else if (before && before.top < reached) {
      const { bottom: top = before.top } = text.at(-1) || {};
      box = { top, bottom: top + before.bottom - before.top };
      addKnot(slots, top - shift + offset, top);
      addKnot(slots, top - shift + offset, box.bottom);
      shift += box.bottom - top;
    }
    paragraph.box = box;
    if (box) text.push(box);
    if (box && before) {
      // Ties the top of the page, which would otherwise follow the first paragraph.
      if (!knots[0]) addKnot(knots, Math.min(0, before.top), Math.min(0, box.top));
      addKnot(knots, before.top, box.top);
      addKnot(knots, before.bottom, box.bottom);
    }
    const shown = rect && isVisible(paragraph.element, true);
    if (!shown === !(toggles.length % 2)) {
      if (toggles.push(view.time) > MAX_TOGGLES) toggles.splice(2, 2);
      change.toggled = true;
    }
  });
  view.slots = slots;

  const boxOf = (element?: Element, minimum = 1): Box[] => {
    const rect = element && rectOf(element);
    return rect && rect.height >= minimum
      ? [remap(slots, { top: rect.top + offset, bottom: rect.bottom + offset })]
      : [];
  };
  const [comments] = boxOf(found.comments);
  if (comments && view.comments && knots[0]) addKnot(knots, view.comments.top, comments.top);
  view.comments = comments;

  change.moved = knots.some(([from, to]) => differ(from, to));
  if (change.moved) for (const stop of stops) Object.assign(stop, remap(knots, stop));

  if (found.kind !== "page") {
    fields.media = found.media.slice(0, 100).flatMap((element) =>
      boxOf(element, MIN_MEDIA_PX).flatMap((box) => {
        if (found.body?.contains(element)) text.push(box);
        return [+(element.localName !== "img"), ...encode(box)];
      }),
    );
    const header = unite(found.header?.flatMap((element) => boxOf(element)) || []);
    [fields.header, fields.body, fields.comments] = [header, unite(text), comments].map(
      (box) => box && encode(box),
    );
  } else fields.media = fields.header = fields.body = fields.comments = undefined;
  return change;
}
