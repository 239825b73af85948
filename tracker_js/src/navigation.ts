// Decides which view the reader is in, and keeps its text up to date.
import { currentUrl, idOf } from "./address";
import { now } from "./browser";
import { describe } from "./describe";
import { findArticle, mayHaveTeasers } from "./detect";
import { all } from "./detect/dom";
import { marked } from "./detect/markup";
import { load, loading, parts } from "./extras";
import { adopt } from "./paragraphs";
import { settings } from "./settings";
import { createView, type View } from "./view";

/** After a search, wait this many times as long as it took, but no longer than the view is old. */
const SEARCH_REST = 300;
const MIN_NEW_TEXT = 20;
/** How long an app may take to show the content of its new URL. */
const RENDER_MS = 2000;
/** A second match may be a second story. */
const STORIES = "h1,article~article p+p";

let searchDue = 0;
let stale = true;

export const expireSearch = (): void => {
  stale = true;
  searchDue = 0;
};

/** Clocks and tickers change all the time, and are not worth a search. */
export const noteMutations = (records: MutationRecord[]): void => {
  stale ||= records.some((record) => record.target.textContent?.[MIN_NEW_TEXT]);
};

/** The site's own id tells articles apart, and else the address does. */
const isStillAt = ({ fields, found, passages: [first] }: View, url: string): unknown => {
  const id = fields.id && idOf(document.body);
  if (id) return id === fields.id;
  // Pages strip and add parameters of every kind, so a new query counts only with a new text.
  return (
    url === fields.url ||
    (url.split("?")[0] === fields.url.split("?")[0] &&
      (first
        ? document.body.textContent.includes(first.text)
        : document.body.contains(found.title)))
  );
};

/** Returns `before` while the reader stays with it. */
export const follow = (before: View | undefined): View => {
  const started = now();
  const url = currentUrl();
  if (stale && (all(document, STORIES)[1] || marked(document.body, settings, "article")[1])) {
    load("scroll");
  }
  // An extra that is on its way may have a say.
  if (before && loading) return before;
  let view = before && parts.scroll?.(before, stale);
  if (!view) {
    if (before && isStillAt(before, url)) view = before;
    else {
      view = createView(settings.site, url, before?.fields.url ?? document.referrer);
      if (before) view.routed = view.due = started + RENDER_MS;
    }
  }

  if (!view.found || (stale && started >= searchDue)) {
    const root = view.root || document.body;
    if (!view.root) describe(view);
    view.fields.id = idOf(root);
    adopt(view, findArticle(root));
    stale = false;
    searchDue = started + Math.min((now() - started) * SEARCH_REST, view.time);
    view.surveyed ??= Math.random() < +(settings.survey as string);
    if (view.surveyed) load("survey");
    if (all(document, "img,iframe,video,audio")[0]) load("media");
    if (mayHaveTeasers(view.found)) load("teasers");
  }
  return view;
};
