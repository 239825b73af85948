import type { ExtraScript, Hooks, Host, Parts } from "./host";
import { onServer, script, settings } from "./settings";
import { flush, refresh, view } from "./tracker";

const language = document.documentElement.lang;
export const hooks: Hooks[] = [];
export const parts: Host["parts"] = {};
/** How many extras are on their way. */
export let loading = 0;

export const load = (name: string): void => {
  if (name in parts) return;
  const extra = document.createElement("script") as ExtraScript;
  (parts as Record<string, unknown>)[name] = undefined;
  extra.host = { settings, language, hooks, parts, flush, refresh, current: () => view };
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
