// Clicks on the links of the body and on the comments.
import type { View } from "./view";

const MAX_CLICKS = 20;

/** For `click` (which the Enter key fires too), `auxclick` and `submit`. */
export const recordInteraction = ({ found, fields }: View, event: Event): void => {
  const target = event.target as Element;
  const link = target.closest("a");
  // The right button only opens a menu. Just after a scroll, Chromium may hand the page a click
  // into an iframe, which counts when the focus follows.
  if ((event as MouseEvent).button > 1 || target.matches("iframe")) return;
  if (found.comments?.contains(target)) fields.interactions++;
  else if (found.body?.contains(link) && link?.host && !link.matches('[href^="#"]')) {
    fields.clicks = [...new Set([...fields.clicks, link.href.slice(0, 2000)])].slice(0, MAX_CLICKS);
  }
};
