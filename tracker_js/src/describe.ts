// What the page says about itself.
import { all } from "./detect/dom";
import type { View } from "./view";

let firstUrl: string;

export const describe = ({ fields }: View): void => {
  firstUrl ||= fields.url;
  // Apps often leave the tags of their first page in the head.
  const tag = (selector: string) => (fields.url === firstUrl ? all(document, selector) : [])[0];
  const canonical = tag("[rel=canonical]") as HTMLLinkElement | undefined;
  const shared = tag('[property="og:title"]') as HTMLMetaElement | undefined;
  fields.canonical = canonical?.href.slice(0, 2000);
  fields.title = (shared?.content || document.title).slice(0, 300);
  // Chrome marks a translation with a class, and Edge with an attribute. For Firefox, see edits.ts.
  fields.translated ||= !!all(document, "html[class*=translated],[_msttexthash]")[0];
};
