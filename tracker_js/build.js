// Builds src/main.ts to rg.js and each src/extras/NAME.ts to rg-NAME.js.
//   node build.js [NAME...]   writes all bundles, or the named ones (such as rg-debug.js)
//   node build.js --check     writes nothing; fails if a bundle is stale or rg.js is too big
import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { gzipSync } from "node:zlib";
import { build } from "esbuild";
import { minify } from "terser";

const MAX_GZIPPED_BYTES = 6000;
const SOURCE = join(import.meta.dirname, "src");
const STATIC = join(import.meta.dirname, "../app/collect/static");

// Properties of our own objects that never meet the DOM or a beacon. All bundles shorten them alike.
// Add new ones at the end: after an upgrade, a cached rg.js meets the new extras.
const PRIVATE = `element found time last text plain linked first trail live passages ms fields
  isSummary current inputAt refresh hooks toggles blocks parts settings due surveyed mark
  language box routed fate look flush send lulls fold slots offset root flags`.split(/\s+/);
// Lower case only: longer than terser's names, but smaller gzipped. This order packs best.
const LETTERS = "etsoialnrdmugfzchxybwjpqkv";
const shortName = (index) =>
  LETTERS[index % LETTERS.length] +
  (index < LETTERS.length ? "" : shortName(Math.floor(index / LETTERS.length) - 1));
const mangleCache = Object.fromEntries(PRIVATE.map((name, index) => [name, shortName(index)]));

async function bundle(entry) {
  const { outputFiles } = await build({
    entryPoints: [join(SOURCE, entry)],
    bundle: true,
    format: "iife",
    target: "es2021",
    minifySyntax: true,
    mangleProps: new RegExp(`^(${PRIVATE.join("|")})$`),
    mangleCache,
    tsconfigRaw: { compilerOptions: { alwaysStrict: false } },
    write: false,
  });
  const { code } = await minify(outputFiles[0].text.replaceAll(/\bconst /g, "let "), {
    ecma: 2020,
    compress: {
      passes: 3,
      hoist_vars: true,
      pure_getters: true,
      unsafe_arrows: true,
      booleans_as_integers: true,
    },
    mangle: { nth_identifier: { get: shortName } },
    format: { ascii_only: true },
  });
  // The types rule out the comparisons in which the two kinds of equality differ.
  return code.replaceAll(/(?<=[=!])==/g, "=");
}

function fail(message) {
  console.error(message);
  process.exitCode = 1;
}

const { values, positionals } = parseArgs({
  options: { check: { type: "boolean" } },
  allowPositionals: true,
});
const entries = new Map([["rg.js", "main.ts"]]);
for (const file of readdirSync(join(SOURCE, "extras"))) {
  if (file.endsWith(".ts")) entries.set(`rg-${file.replace(/ts$/, "js")}`, `extras/${file}`);
}

for (const name of positionals.length ? positionals : entries.keys()) {
  const code = await bundle(entries.get(name));
  const path = join(STATIC, name);
  const size = gzipSync(code).length;
  console.log(`${name}: ${code.length} bytes, ${size} gzipped`);
  if (!values.check) writeFileSync(path, code);
  else if (!existsSync(path) || readFileSync(path, "utf8") !== code) {
    fail(`${name} is stale: run "npm run build" in tracker_js`);
  }
  if (name === "rg.js" && size > MAX_GZIPPED_BYTES) {
    fail(`rg.js is over ${MAX_GZIPPED_BYTES} bytes gzipped`);
  }
}
