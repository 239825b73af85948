import { all, follows } from "./dom";
import { marked, type Selectors } from "./markup";
import { ownHeadings } from "./titles";

/** The largest element that holds this title and no other. */
function storyOf(title: Element): Element {
  const parent = title.parentElement;
  return parent && !all(parent, "h1")[1] ? storyOf(parent) : title;
}

function unaidedRoots(): Element[] {
  const [title, second] = all(document, "article h1");
  const first = title?.closest("article");
  // Some sites keep <h1> for the first story, and give <h2> to those that they append.
  const stories =
    first && !second
      ? [
          first,
          ...all(document, "article").filter(
            (story) => follows(story, first) && ownHeadings(story, "h2")[0] && all(story, "p")[2],
          ),
        ]
      : all(document, "h1").map(storyOf);
  const roots = stories
    .filter((story) => all(story, "p")[1] && !story.matches("article *"))
    .filter((story, _, [model]) => story.classList[0] === model?.classList[0]);
  // Where every title is a link to elsewhere, these are the teasers of a list.
  return roots.some((root) => ownHeadings(root, "h1")[0]) ? roots : [];
}

/** The containers of the page's separate articles: several under infinite scroll, else one. */
export function findRoots(selectors: Selectors): Element[] {
  const named = marked(document.body, selectors, "article");
  const roots = named[0] ? named : unaidedRoots();
  return roots[1] ? roots : [document.body];
}
