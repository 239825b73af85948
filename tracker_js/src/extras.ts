import type { ExtraScript, Hooks, Host } from "./host";
import { onServer, script } from "./settings";

export const hooks: Hooks[] = [];
const loaded: Record<string, boolean> = {};

export function loadExtra(name: string, host: Host): void {
  if (loaded[name]) return;
  loaded[name] = true;
  const extra = document.createElement("script") as ExtraScript;
  extra.host = host;
  extra.nonce = script.nonce;
  extra.src = onServer(`rg-${name}.js`);
  document.head.append(extra);
}
