// Infinite scroll: each article of the page has a view, and the one at mid-screen is current.
import { currentUrl, idOf } from "../address";
import { rectOf } from "../browser";
import { findRoots } from "../detect/roots";
import { getHost } from "../host";
import { createView, type View } from "../view";

const host = getHost();
const views = new WeakMap<Element, View>();
/** Views that began under the URL of another, which the site has yet to replace. */
const borrowers = new WeakSet<View>();
const taken = new Set<string>();
let roots = findRoots(host.settings);

/** Equal for URLs that differ only in campaign parameters and click ids. */
const pageKey = (url: string): string => url.replace(/[?&]((utm_|\w*clid=)[^&#]*)?/g, "");

function begin(root: Element, before: View, url: string): View {
  const view = createView(host.settings.site, url, before.fields.url);
  view.root = root;
  view.fields.title = root.querySelector("h1,h2")?.textContent.trim().slice(0, 300);
  if (taken.has(pageKey(url))) borrowers.add(view);
  views.set(root, view);
  return view;
}

host.parts.scroll = (view, isStale) => {
  if (isStale || roots.some((root) => !root.isConnected)) roots = findRoots(host.settings);
  const root = roots.findLast((each) => rectOf(each).top < innerHeight / 2) || roots[0];
  if (!root || !roots[1]) {
    view.root = undefined;
    return undefined;
  }
  // The first view began on the whole page.
  if (!view.root) {
    view.root = view.fields.id
      ? roots.find((each) => idOf(each) === view.fields.id)
      : roots.find((each) => each.contains(view.found.body || null));
    view.root ||= roots[0] as Element;
    views.set(view.root, view);
  }
  const url = currentUrl();
  taken.add(pageKey(view.fields.url));
  const isNewUrl = !taken.has(pageKey(url));
  if (root === view.root) {
    if (isNewUrl && borrowers.delete(view)) view.fields.url = url;
    return view;
  }
  // A further article with neither an id nor a URL of its own cannot be named.
  const canBegin = isNewUrl || idOf(root) || !view.root.isConnected;
  return views.get(root) || (canBegin ? begin(root, view, url) : view);
};
