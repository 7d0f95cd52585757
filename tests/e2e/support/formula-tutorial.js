// Reads docs/formula-tutorial.md, for the script that draws its pictures and the test that checks them.
import { readFileSync } from "node:fs";

const PICTURE = /\(formula-tutorial\/([\w-]+)\.jpg "After ([\d.]+) s(?:, with (\S+))?"\)/g;

/** Each picture's name, the `effect` shown above it, and the `options` that run that to the moment in its caption. */
export function tutorialPictures() {
  const [, ...steps] = readFileSync("docs/formula-tutorial.md", "utf8").split("```json\n");
  return steps.flatMap((step) => {
    const [json, below] = step.split("```");
    return [...below.matchAll(PICTURE)].map(([, name, seconds, param]) => ({
      name,
      effect: JSON.parse(json),
      options: ["--ticks", `${Math.round(60 * seconds)}`, ...(param ? ["--param", param] : [])],
    }));
  });
}
