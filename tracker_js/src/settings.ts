// An optimiser that bundles or inlines the script leaves no usable currentScript.
const current = document.currentScript;
export const script = (
  current?.dataset.site
    ? current
    : document.querySelector('script[data-site]:is([data-api],[src*="rg.js"])') || current
) as HTMLScriptElement;

export const settings: DOMStringMap = script?.dataset || {};

/** A URL on the Readgauge server. `data-api` is its origin, or the URL of its `/collect`. */
export const onServer = (name: string): string =>
  new URL(name, new URL(settings.api || script.src, location.href)).href;
