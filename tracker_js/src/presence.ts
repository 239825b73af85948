// Whether the page is on the screen, and whether the reader is with it.
import type { View } from "./view";

let left = false;
let away = false;
let blurred = false;
let hadFocus = false;
let focusedFrame: Element | null | undefined;

export const isSeen = (): boolean =>
  !left &&
  document.visibilityState === "visible" &&
  document.readyState !== "loading" &&
  !(document as { prerendering?: boolean }).prerendering;

export const isAway = (): boolean => away;

export function setAway(value: boolean): void {
  away = value;
}

export function setLeft(value: boolean): void {
  left = value;
}

export function noteBlur(value: boolean): void {
  blurred = value;
}

/**
 * Returns whether the reader has just entered an iframe, or come back to one. Once the focus is
 * in an iframe the page gets no more events, so it has to be polled.
 */
export function checkFocus({ found, fields }: View): boolean {
  const active = document.activeElement;
  const frame = active?.localName === "iframe" || active?.shadowRoot ? active : null;
  const hasFocus = document.hasFocus();
  const entered = !!frame && hasFocus && (frame !== focusedFrame || !hadFocus);
  if (frame !== focusedFrame && found.comments?.contains(frame)) fields.interactions++;
  // A page that never had the focus, as in a window beside another, is being read all the same.
  if ((hadFocus && !hasFocus) || (blurred && !frame)) away = true;
  blurred = false;
  hadFocus = hasFocus;
  focusedFrame = frame;
  return entered;
}
