// What rg.js offers to the extras that it loads on demand.
import type { Beacon } from "./beacon";
import type { Block, Found } from "./detect";
import type { findKind } from "./detect/kind";
import type { Paragraph, View } from "./view";
import type { Viewport } from "./viewport";

export interface HostView {
  /** Replaced whenever the page is searched again. */
  readonly found: Found;
  /** Milliseconds counted so far. */
  readonly time: number;
  /** Whether this view fell into the tag's `data-survey` share. */
  readonly surveyed?: boolean;
  /** The keys of its beacon. `teasers` is cut from the end if the beacon grows too big. */
  readonly fields: Record<string, unknown> & { readonly url: string };
}

/** Each extra sets the hooks that it needs. */
export interface Hooks {
  /** The page was looked at. Its layout is clean, so reading boxes now costs little. */
  look?: (view: View, viewport: Viewport) => void;
  /** Time was counted: about once a second, and at each input. */
  time?: (view: HostView, ms: number) => void;
  /** A beacon is about to be made: the moment to update `view.fields`. */
  send?: (view: HostView) => void;
  /** A beacon was answered; there is no reply when the request failed. */
  fate?: (beacon: string, reply?: Response) => void;
}

/** Work that few pages need. The extra of each name fills in its part. */
export interface Parts {
  /** Matches changed text with the paragraphs that the view has. None: keep them as they are. */
  edits(view: View, blocks: Block[], create: (block: Block) => Paragraph): Paragraph[] | undefined;
  /** True if an iframe or a player shows the reader present; false if they have just gone. */
  media(view: View, away: boolean): boolean | undefined;
  /** Narrows the viewport to an element that scrolls, or notes where it cuts the text off. */
  frames(viewport: Viewport, element: Element): void;
  /** Tells what a page is that is not plainly an article. */
  kinds: typeof findKind;
  /** Picks the view when the page holds several articles, and else gives none. */
  scroll(view: View, isStale: boolean): View | undefined;
  /** Makes a beacon that is too big coarser, until it fits. */
  shrink(view: View, toBeacon: (view: View, maxParagraphs: number) => Beacon): string;
}

export interface Host {
  /** The data attributes of the script tag. */
  readonly settings: DOMStringMap;
  /** The page's `lang` when the script began. */
  readonly language: string;
  readonly hooks: Hooks[];
  readonly parts: Partial<Parts>;
  /** None before the page is seen, before consent, and after an opt-out. */
  current(): HostView | undefined;
  /** Sends the current view's beacon now. */
  flush(): void;
  /** Searches the page again. */
  refresh(): void;
}

export type ExtraScript = HTMLScriptElement & { host: Host };

/** For an extra to call while its script first runs. */
export const getHost = (): Host => (document.currentScript as ExtraScript).host;

declare global {
  interface Window {
    readgauge: ((command: string, value?: unknown) => void) & {
      /** Calls made before the script loaded. */
      q?: [string, unknown?][];
      loaded?: boolean;
    };
  }
}
