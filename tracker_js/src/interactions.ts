// Clicks on the links of the body, and on the comments.
import { currentUrl } from "./describe";
import type { View } from "./view";

const MAX_CLICKS = 20;

/** For `click` (which the Enter key fires too), `auxclick` and `submit`. */
export function recordInteraction({ found, fields }: View, event: Event): void {
  const path = event.composedPath();
  // The right button only opens a menu.
  if ((event as MouseEvent).button > 1) return;
  if (path.includes(found.comments as Element)) fields.interactions++;
  else if (found.kind !== "page" && path.includes(found.body as Element)) {
    const url = path.find((target) => target instanceof HTMLAnchorElement)?.href || "";
    const isFootnote = url.startsWith(`${currentUrl()}#`);
    if (/^https?:/.test(url) && !isFootnote && url.length <= 2000) {
      fields.clicks = [...new Set([...fields.clicks, url])].slice(0, MAX_CLICKS);
    }
  }
}

export const isPlaying = ({ found }: View): boolean =>
  [...document.querySelectorAll<HTMLMediaElement>("video,audio")].some(
    (media) =>
      !media.paused &&
      (found.media.includes(media) ||
        (found.body?.closest("article,[data-rg-article]") || found.body)?.contains(media)),
  );
