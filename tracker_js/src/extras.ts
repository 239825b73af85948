import type { ExtraScript, Hooks, Host, Parts } from "./host";
import { onServer, script, settings } from "./settings";
import { flush, refresh, view } from "./tracker";

export const hooks: Hooks[] = [];
export const parts: Host["parts"] = {};
/** How many extras are on their way. */
export let loading = 0;
const asked: Record<string, boolean> = {};

export const load = (name: string): void => {
  if (asked[name]) return;
  const extra = document.createElement("script") as ExtraScript;
  asked[name] = true;
  extra.host = { settings, hooks, parts, flush, refresh, current: () => view };
  extra.nonce = script.nonce;
  extra.src = onServer(`rg-${name}.js`);
  extra.onload = extra.onerror = () => {
    loading--;
    refresh();
  };
  document.head.append(extra);
  // Last, since a Trusted Types policy may refuse the script, and nothing then waits for it.
  loading++;
};

/** The part if it has arrived. The page is searched again when it does. */
export const need = <Name extends keyof Parts>(name: Name): Parts[Name] | undefined => {
  load(name);
  return parts[name];
};
