/** What surrounds an article, or sits in it, without being its text: told by tag, role and name. */
const FURNITURE =
  /^(nav|aside|header|figure|form) |dialog(?!u)|footer|sidebar|[ck]omm?ent(?!ary)|disqus|related|recommend|shar(e\b|ing)|promo|newsletter|caption|credit|byline|cookie|consent|advert|\b(ads?|bio)\b/i;

/** Without the classes that say what it holds, such as `has-ads` and `prose-figcaption:italic`. */
export const nameOf = (element: Element): string =>
  `${element.localName} ${element.id} ${element.className} ${element.role}`.replace(
    /_|(\S+:|has-)\S+/g,
    "-",
  );

export const isFurniture = (element: Element): boolean => FURNITURE.test(nameOf(element));

/** How many pieces of furniture hold `element` but not `limit`. */
export const furnitureAround = (element: Element, limit: Element): number =>
  element.contains(limit)
    ? 0
    : +isFurniture(element) + furnitureAround(element.parentElement as Element, limit);
