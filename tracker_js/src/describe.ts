// What the page says about itself.
import type { View } from "./view";

/** Without a fragment, unless that is the route of a single-page app. */
export const currentUrl = (): string => location.href.replace(/#(?![/!]).*/, "").slice(0, 2000);

/** Equal for URLs that differ only in campaign parameters and click ids. */
export const pageKey = (url: string): string => url.replace(/[?&]((utm_\w+|\w*clid)=[^&#]*)?/g, "");

const owners = new Map<string | undefined, string>();

export function describe({ fields, found, borrowed }: View): void {
  const page = pageKey(fields.url);
  // Apps and infinite scroll often leave the tags of the first article in the head.
  const unlessStale = (value?: string): string | undefined => {
    if (!owners.has(value)) owners.set(value, page);
    return !borrowed && owners.get(value) === page ? value : undefined;
  };
  if (page !== pageKey(currentUrl())) return;
  const canonical = document.querySelector<HTMLLinkElement>("link[rel=canonical]");
  const shared = document.querySelector<HTMLMetaElement>('meta[property="og:title"]');
  const title = unlessStale(document.title);
  const heading = found.header?.[0]?.textContent?.trim();
  fields.canonical = unlessStale(canonical?.href.slice(0, 2000));
  fields.title = (unlessStale(shared?.content) || title || heading)?.slice(0, 300);
}
