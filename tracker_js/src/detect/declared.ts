// What a page declares itself to be. Plug-ins tag lists as articles too, so none of it is proof.
import { all } from "./dom";
import { textOf } from "./stories";

export const hasType = (type: string): boolean =>
  !!document.querySelector(`[property="og:type"][content^=${type}]`);

const opening = (text: string): string =>
  text
    .replace(/&#?\w+;|[^\p{L}\p{N}]/gu, "")
    .toLowerCase()
    .slice(0, 15);

function nodesOf(script: Element): Record<string, unknown>[] {
  try {
    return [JSON.parse(script.textContent)].flat().flatMap((node) => node["@graph"] || node);
  } catch {
    return [];
  }
}

/** Whether its structured data describes one article, and that has this title. */
export function isDeclaredStory(title: Element): boolean {
  const headlines = all(document, '[type="application/ld+json"]')
    .flatMap(nodesOf)
    .filter((node) => /Article|Posting/.test(`${node?.["@type"]}`))
    .map((node) => opening(`${node.headline}`));
  return new Set(headlines).size === 1 && headlines[0] === opening(textOf(title));
}

/** Such as `/`, `/en/` and `/index.php?utm_source=mail`, but not `/?p=123` or `/#/story`. */
export const isFrontAddress = (): boolean =>
  /^\/([a-z]{2}\/)?(index\.\w+)?$/.test(location.pathname) &&
  !/^#[/!]./.test(location.hash) &&
  [...new URLSearchParams(location.search).keys()].every((name) => /^utm_|clid$|^rg-/.test(name));

export const isMissing = (): boolean =>
  performance
    .getEntriesByType("navigation")
    .some(
      (entry) =>
        entry.name === location.href &&
        [404, 410].includes((entry as PerformanceNavigationTiming).responseStatus),
    );
