// What rg.js offers to the extras that it loads on demand.
import type { Found } from "./detect";

export interface HostView {
  readonly id: string;
  /** Replaced whenever the page is searched again. */
  readonly found: Found;
  /** Milliseconds counted so far. */
  readonly time: number;
  /** Whether this view fell into the tag's `data-survey` share. */
  readonly surveyed: boolean;
  /** The keys of its beacon. `teasers` is cut from the end if the beacon grows too big. */
  readonly fields: Record<string, unknown> & { readonly url: string };
}

/** Each extra sets the hooks that it needs. */
export interface Hooks {
  /** Time was counted: about once a second, and at each input. */
  time?: (view: HostView, ms: number) => void;
  /** A beacon is about to be made: the moment to update `view.fields`. */
  send?: (view: HostView) => void;
  /** A beacon was answered; there is no reply when the request failed. */
  fate?: (beacon: string, reply?: Response) => void;
}

export interface Host {
  /** The data attributes of the script tag. */
  readonly settings: DOMStringMap;
  readonly hooks: Hooks[];
  /** None before the page is seen, before consent, and after an opt-out. */
  current(): HostView | undefined;
  /** Sends the current view's beacon now. */
  flush(): void;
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
