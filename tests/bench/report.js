// node report.js FOLDER PAGE PART...: writes the parts' last results into the page, and draws its chart.
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { cpus } from "node:os";
import { drawChart } from "./chart.js";
import { formatTable, readBlocks, TARGET_HEADING } from "./figures.js";

const [folder, page, ...parts] = process.argv.slice(2);
const isTargets = (block) => block.heading?.join() === TARGET_HEADING.join();
const resultsOf = (part) => (existsSync(`${folder}/${part}.md`) ? readFileSync(`${folder}/${part}.md`, "utf8") : "");

const blocks = [];
const targets = [];
const unfinished = [];
for (const part of parts) {
  const own = readBlocks(resultsOf(part));
  if (!own.some(isTargets)) unfinished.push(part);
  targets.push(...own.filter(isTargets).flatMap(({ rows }) => rows));
  blocks.push(...own.filter((block) => !isTargets(block)));
}
if (targets.length === 0) throw new Error(`${folder} has no results: run make bench first`);

const met = targets.filter((row) => row[3] === "met").length;
const machine = `${cpus().length} cores of an ${cpus()[0].model.trim()}`.replace(/an (?=[^AEIOU])/, "a ");
const sections = {
  targets: [
    `On ${machine}, ${met} of ${targets.length} targets are met.`,
    ...unfinished.map((part) => `The part \`${part}\` gave no results, so its targets are not listed.`),
    formatTable(
      TARGET_HEADING,
      targets.map(([name, value, limit, result]) => [name, value, limit, result === "met" ? result : "**missed**"]),
    ),
  ],
  figures: blocks.map((block) => (block.heading ? formatTable(block.heading, block.rows) : block)),
};

let text = readFileSync(page, "utf8");
for (const [name, paragraphs] of Object.entries(sections)) {
  const marked = new RegExp(`(<!-- ${name} -->)[^]*(<!-- end of ${name} -->)`);
  if (!marked.test(text)) throw new Error(`${page} has lost its marks for the ${name}`);
  text = text.replace(marked, (_, start, end) => [start, ...paragraphs, end].join("\n\n"));
}
writeFileSync(page, text);
writeFileSync(page.replace(/\.md$/, ".svg"), drawChart(blocks));
console.log(sections.targets.slice(0, -1).join("\n"));
