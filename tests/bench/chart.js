// The chart of docs/performance.md: some of the tables' columns, as bars that start at zero.
const [WIDTH, LABEL, LONGEST, ROW] = [820, 250, 500, 22];
const [MOTE, OTHER, INK] = ["#e8702a", "#8794a6", "#222b36"];

/** `table` is a table's first heading. `rows` picks its rows, and `mine` those that are Mote's. */
const PANELS = [
  {
    title: "The fountain of 100,000: million particle steps a second on one core (more is better)",
    table: "The fountain",
    column: 2,
    value: (ns) => 1000 / ns,
    rows: /^(?!.*(million|scalar))/,
    mine: /^Mote/,
  },
  {
    title: "Snapshots of 100,000: bytes a particle (fewer is better)",
    table: "Snapshots, for each particle",
    column: 1,
    rows: /^(?!Fountain of)/,
    mine: /^(?!@)/,
  },
  {
    title: "A small message: µs of server CPU (less is better)",
    table: "µs of CPU a message",
    column: 1,
    mine: /^Mote/,
  },
  {
    title: "A large message: µs of server CPU (less is better)",
    table: "µs of CPU a message",
    column: 2,
    mine: /^Mote/,
  },
];

const text = (x, y, words, more = "") =>
  `<text x="${x}" y="${y}"${more}>${words.replaceAll("&", "&amp;").replaceAll("<", "&lt;")}</text>`;

export function drawChart(tables) {
  const shapes = [];
  let y = 0;
  for (const { title, table, column, value = Number, rows = /./, mine } of PANELS) {
    const bars = (tables.find(({ heading }) => heading?.[0] === table)?.rows ?? [])
      .filter(([name]) => rows.test(name))
      .map((row) => [row[0], value(Number(row[column].replaceAll(",", "")))]);
    if (bars.length === 0) continue;
    y += 34;
    shapes.push(text(16, y, title, ' font-weight="600"'));
    const largest = Math.max(...bars.map(([, amount]) => amount));
    y += 4;
    for (const [name, amount] of bars) {
      const length = Math.max(1, Math.round((LONGEST * amount) / largest));
      y += ROW;
      shapes.push(
        text(LABEL - 8, y, name, ' text-anchor="end"'),
        `<rect x="${LABEL}" y="${y - 13}" width="${length}" height="16" fill="${mine.test(name) ? MOTE : OTHER}"/>`,
        text(LABEL + length + 6, y, amount.toLocaleString("en", { maximumSignificantDigits: 3 })),
      );
    }
  }
  const size = `width="${WIDTH}" height="${y + 20}"`;
  return `<svg xmlns="http://www.w3.org/2000/svg" ${size} font-family="sans-serif" font-size="13" fill="${INK}">
<title>Mote, in orange, beside its floors and peers</title>
<rect ${size} rx="8" fill="#fff"/>
${shapes.join("\n")}
</svg>
`;
}
