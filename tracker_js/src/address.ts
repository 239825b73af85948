import { marked } from "./detect/markup";

/** Without a fragment, unless that is the route of a single-page app. */
export const currentUrl = (): string => location.href.replace(/#(?![/!]).*/, "").slice(0, 2000);

/** The site's own id of the article that `root` is, or holds. */
export const idOf = (root: Element): string | undefined =>
  (marked(root, {}, "article")[0] as HTMLElement | undefined)?.dataset.rgArticle;
