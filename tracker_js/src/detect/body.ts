import type { Run } from "./runs";

const COMMENTS = /(^|[^a-z])(comments?|disqus|coral)([^a-z]|$)/i;
const FURNITURE =
  /^(nav|aside|footer|header|figcaption|dialog)\b|comment|disqus|sidebar|related|share|social|promo|newsletter|caption|byline|footer|cookie|consent|advert|\bads?\b/i;
export { COMMENTS };

const isFurniture = (element: Element): boolean =>
  FURNITURE.test(`${element.localName} ${element.id} ${element.className}`);

/** The element that holds the most prose, closest to itself. */
export function findBody(root: Element, runs: Run[]): [Element, Run[]] {
  const scores = new Map<Element, number>();
  for (const run of runs) {
    let weight = run.plain;
    for (let at = run.element; at != root && !isFurniture(at); weight *= 0.7) {
      at = at.parentElement!;
      scores.set(at, (scores.get(at) || 0) + weight);
    }
  }
  let body = root;
  for (const [element, score] of scores) if (score > (scores.get(body) || 0)) body = element;
  return [
    body,
    runs.filter((run) => {
      let at: Element | null = run.element;
      while (at && at != body && !isFurniture(at)) at = at.parentElement;
      return at == body && run.plain && run.element.localName != "h1";
    }),
  ];
}
