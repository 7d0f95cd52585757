// Prints the editor's page with the icons that it uses, as SVG symbols. Iconify has all of Lucide in one file, which
// installs far faster than Lucide's own thousands.
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";

const { icons, width, height } = createRequire(import.meta.url)("@iconify-json/lucide/icons.json");
const symbols = [...readFileSync("web/editor/ui/glyphs.ts", "utf8").matchAll(/ = "(.+)";/g)].map(([, name]) => {
  if (!icons[name]) throw new Error(`web/editor/ui/glyphs.ts: Lucide has no icon "${name}"`);
  return `<symbol id="icon-${name}" viewBox="0 0 ${width} ${height}">${icons[name].body}</symbol>`;
});
const sheet = `<!-- Icons from Lucide (lucide.dev), under the ISC licence. --><svg display="none">${symbols.join("")}</svg>`;
process.stdout.write(readFileSync("web/editor/editor.html", "utf8").replace("</body>", `${sheet}</body>`));
