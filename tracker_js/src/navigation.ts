// Decides which view the reader is in, and keeps its text up to date.
import { currentUrl, idOf, pageKey } from "./address";
import { now } from "./browser";
import { describe } from "./describe";
import { findArticle, hasTeasers } from "./detect";
import { all } from "./detect/dom";
import { marked } from "./detect/markup";
import { load, loading, need, parts } from "./extras";
import { adopt } from "./paragraphs";
import { settings } from "./settings";
import { createView, type View } from "./view";

/** After a search, wait this many times as long as it took. */
const SEARCH_REST = 300;
const MIN_NEW_TEXT = 20;
/** How long an app may take to show the content of its new URL. */
const RENDER_MS = 2000;

let searchDue = 0;
let stale: boolean;

export const expireSearch = (): void => {
  stale = true;
  searchDue = 0;
};

/** Clocks and tickers change all the time, and are not worth a search. */
export const noteMutations = (records: MutationRecord[]): void => {
  stale ||= records.some((record) => record.target.textContent?.[MIN_NEW_TEXT]);
};

/** Returns `before` while the reader stays with it. */
export const follow = (before: View | undefined): View => {
  const started = now();
  const url = currentUrl();
  let view = before && parts.scroll?.(before, stale);
  if (!view) {
    const id = before?.fields.id;
    // Under a new URL, the same id is the same article, or one that has yet to be replaced.
    if (
      before &&
      (pageKey(url) === pageKey(before.fields.url) || (id && id === idOf(document.body)))
    ) {
      view = before;
    } else {
      view = createView(settings.site, url, before?.fields.url ?? document.referrer);
      if (before) view.due = started + RENDER_MS;
    }
  }

  if (!view.found || (stale && started >= searchDue)) {
    if (all(document, "h1")[1] || marked(document.body, settings, "article")[1]) load("scroll");
    // An extra that is on its way may have a say.
    if (view.found && loading) return view;
    const root = view.root || document.body;
    if (!view.root) describe(view);
    view.fields.id = idOf(root);
    adopt(
      view,
      findArticle(root, settings, () => need("kinds")),
    );
    stale = false;
    searchDue = started + (now() - started) * SEARCH_REST;
    view.surveyed ??= Math.random() < +(settings.survey as string);
    if (view.surveyed) load("survey");
    if (all(document, "iframe,video,audio")[0]) load("embeds");
    if (hasTeasers(view.found, settings)) load("teasers");
  }
  return view;
};
