// Decides which view the reader is in, through single-page apps and infinite scroll.
import { guarded, now, rectOf } from "./browser";
import { currentUrl, pageKey } from "./describe";
import { findArticle, findRoots } from "./detect";
import { adopt } from "./paragraphs";
import { settings } from "./settings";
import { createView, type View } from "./view";

const MAX_VIEWS = 20;
/** After a search, wait this many times as long as it took. */
const SEARCH_REST = 300;
const MIN_NEW_TEXT = 20;
/** How long an app may take to show the content of its new URL. */
const RENDER_MS = 3000;

let views: View[] = [];
let roots: Element[] = [];
let searchedRoot: Element | undefined;
let searchedUrl: string;
let searchDue = 0;
let stale: boolean;

/** Clocks and tickers change all the time, and are not worth a search. */
const matters = (node: Node): boolean =>
  "src" in node || (node.textContent as string).length > MIN_NEW_TEXT;

export function watchContent(): void {
  new MutationObserver(
    guarded((records: MutationRecord[]) => {
      stale ||= records.some((record) =>
        [...(record.type === "childList" ? record.addedNodes : [record.target])].some(matters),
      );
    }),
  ).observe(document, { childList: true, characterData: true, subtree: true });
}

const pathOf = (url: string): string => url.replace(/\?[^#]*/, "");

/** The site's own id of the article; a root may be the whole page. */
const idOf = (root: Element): string | undefined =>
  (root.closest("[data-rg-article]") || root.querySelector("[data-rg-article]"))
    ?.getAttribute("data-rg-article")
    ?.trim();

/** Returns `view` while the reader stays with it. Only a `thorough` call looks for new text. */
export function follow(view: View | undefined, thorough: boolean): View {
  const started = now();
  const url = currentUrl();
  const search = !view || url !== searchedUrl || (stale && thorough && started >= searchDue);
  if (search) roots = findRoots(settings);
  const several = roots.length > 1;
  const root =
    (several && roots.findLast((each) => rectOf(each).top < innerHeight / 2)) ||
    (roots[0] as Element);
  if (!search && root === searchedRoot) return view;

  const found = findArticle(root, settings);
  const id = idOf(root);
  const holds = (element: Element, known: View) => element.contains(known.found.body || null);
  const isElsewhere = (known: View) => roots.some((each) => each !== root && holds(each, known));
  let next = view || createView(found, url, document.referrer);
  if (!view) views = [next];
  else {
    const { fields } = view;
    const otherRoot = isElsewhere(view);
    const otherId = id && fields.id ? id !== fields.id : id && otherRoot;
    const earlier = otherRoot && views.find((known) => holds(root, known));
    const sameText = found.blocks.some(({ text }) => text === view.paragraphs[0]?.text);
    const otherUrl = pageKey(url) !== pageKey(fields.url);
    const otherPath = pathOf(url) !== pathOf(fields.url);
    if (earlier) next = earlier;
    else if (view.borrowed && otherUrl && id === fields.id) {
      // Unless the site has already gone back to the URL of the article above.
      view.borrowed = views.some((known) => known.fields.url === url);
      if (!view.borrowed) fields.url = url;
    } else if (
      otherId ||
      (otherUrl && (otherRoot || !sameText || (otherPath && !id && !several)))
    ) {
      next = createView(found, url, fields.url);
      next.borrowed = !otherUrl || (otherRoot && views.some((known) => known.fields.url === url));
      if (sameText) next.due = started + RENDER_MS;
      views = [next, ...views].slice(0, MAX_VIEWS);
    }
  }
  // A further article with neither an id nor a URL of its own is not measured.
  if (!isElsewhere(next)) {
    adopt(next, found);
    next.fields.id ||= id;
  }
  searchedRoot = root;
  searchedUrl = url;
  stale &&= !search;
  searchDue = started + (now() - started) * SEARCH_REST;
  return next;
}
