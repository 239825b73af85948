import { HEADING, leadsAway } from "./dom";
import type { Run } from "./runs";

/** A run that is a link to another page of the site. */
const isLink = ({ linked, plain, first }: Run): boolean =>
  linked > plain && leadsAway(first.parentElement as Element);

/** The running text among `runs`, as opposed to labels, headings and links. Marks summaries. */
export const findProse = (runs: Run[], isTeaser = isLink): Run[] => {
  let afterLink = false;
  return runs.filter((run) => {
    const { element, plain, linked } = run;
    const isProse =
      plain > linked && (plain > 60 || element.matches("p")) && !element.closest(HEADING);
    run.isSummary = afterLink;
    afterLink = !isProse && (afterLink || isTeaser(run));
    return isProse;
  });
};
