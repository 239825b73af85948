import { all } from "./detect/dom";

// An optimiser that bundles or inlines the script leaves currentScript without our attributes.
export const script = (all(document, "script[data-site][data-api]")[0] ||
  document.currentScript) as HTMLScriptElement;

export const settings: DOMStringMap = script?.dataset;

/** A URL on the Readgauge server. `data-api` is its origin, or the URL of its `/collect`. */
export const onServer = (name: string): string =>
  new URL(name, new URL(settings.api || script.src, location.href)).href;
