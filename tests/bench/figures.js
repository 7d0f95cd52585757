// Every part of `make bench` prints Markdown tables, which report.js reads back.
export const TARGET_HEADING = ["Target", "Measured", "Limit", "Result"];

export const figure = (value) =>
  Number.isFinite(value) ? value.toLocaleString("en", { maximumSignificantDigits: 3 }) : "";

/** Cells are text or numbers. */
export function formatTable(heading, rows) {
  const line = (row) => `| ${row.map((cell) => (typeof cell === "string" ? cell : figure(cell))).join(" | ")} |`;
  return [line(heading), `|---${"|--:".repeat(heading.length - 1)}|`, ...rows.map(line)].join("\n");
}

export function printTable(heading, rows) {
  console.log(`${formatTable(heading, rows)}\n`);
}

/** Each target is [name, value, "at most" or "at least", limit]. A miss fails the process, and so does no value. */
export function printTargets(targets) {
  const rows = targets.map(([name, value, side, limit]) => {
    const met = side === "at most" ? value <= limit : value >= limit;
    if (!met) process.exitCode = 1;
    return [name, value, `${side} ${figure(limit)}`, met ? "met" : "MISSED"];
  });
  printTable(TARGET_HEADING, rows);
}

/** Cuts a part's output into tables, as {heading, rows}, and the paragraphs between them, as strings. */
export function readBlocks(output) {
  const cells = (line) => line.match(/[^|]+/g).map((cell) => cell.trim());
  const blocks = [];
  let table;
  for (const line of output.split("\n").map((each) => each.trim())) {
    if (!line.startsWith("|")) table = undefined;
    if (!line || /^\|[-:| ]+$/.test(line)) continue;
    if (table) table.rows.push(cells(line));
    else if (!line.startsWith("|")) blocks.push(line);
    else {
      table = { heading: cells(line), rows: [] };
      blocks.push(table);
    }
  }
  return blocks;
}
