// Where a text shape puts its particles, beside Chromium's drawing of the same text in the same fonts.
import { mote } from "./command.js";

export const WIDTH = 720;
export const HEIGHT = 128;
const EM = 64;
const BASELINE = 88;
/** DejaVu Sans Bold's capitals, in pixels: a shape of size 1 has this many to the metre. */
const CAPITAL = (EM * 1493) / 2048;

/** The particles that `mote simulate` ends with, as {effect, system, x, y, r, g, b, a}. */
export function simulate(args, input) {
  const { status, stdout, stderr } = mote(["simulate", ...args, "--dump", "csv"], { input });
  if (status !== 0) throw new Error(stderr);
  const [names, ...rows] = stdout
    .trim()
    .split("\n")
    .map((row) => row.split(","));
  const [x, y, r, g, b, a] = [..."xyrgba"].map((name) => names.indexOf(name));
  return rows.map((row) => ({
    effect: row[0],
    system: row[1],
    x: +row[x],
    y: +row[y],
    r: +row[r],
    g: +row[g],
    b: +row[b],
    a: +row[a],
  }));
}

/** A system that puts `count` particles on a shape at once, where they stay. */
export const stillOn = (shape, count) => ({
  emitters: { e: { rate: 0, speed: 0, life: 20, shape, bursts: { all: { count } } } },
});

/** For each of the text `shapes`, `count` particles. */
export function bornIn(shapes, count, args = []) {
  const systems = Object.fromEntries(shapes.map((shape, i) => [i, stillOn({ type: "text", ...shape }, count)]));
  const born = shapes.map(() => []);
  for (const particle of simulate(["-", "--ticks", "1", ...args], JSON.stringify({ systems })))
    born[particle.system].push(particle);
  return born;
}

/** RGBA pixels of white `text`, centred. `family` is CSS, and `capital` its first font's capital height in ems. */
export async function drawnIn(page, text, family, { weight = "bold", capital = CAPITAL / EM } = {}) {
  const font = `${weight} ${CAPITAL / capital}px ${family}`;
  const encoded = await page.evaluate(
    ([text, font, width, height, baseline]) => {
      const pen = new OffscreenCanvas(width, height).getContext("2d", { willReadFrequently: true });
      Object.assign(pen, { font, fillStyle: "white", textAlign: "center", textRendering: "geometricPrecision" });
      pen.direction = /^\P{L}*[\p{sc=Arabic}\p{sc=Hebrew}]/u.test(text) ? "rtl" : "ltr";
      pen.fillText(text, width / 2, baseline);
      return btoa(Array.from(pen.getImageData(0, 0, width, height).data, (byte) => String.fromCharCode(byte)).join(""));
    },
    [text, font, WIDTH, HEIGHT, BASELINE],
  );
  return Buffer.from(encoded, "base64");
}

export const pixelOf = ({ x, y }) =>
  Math.floor(BASELINE - CAPITAL / 2 - y * CAPITAL) * WIDTH + Math.floor(WIDTH / 2 + x * CAPITAL);

/**
 * `onInk` is the share of the particles that lie on a pixel with ink, `reached` the share of the solid pixels that have
 * a particle within two pixels, and `colorError` how far their colours are from the ink's, on average, from 0 to 1.
 */
export function compare(particles, pixels) {
  const near = new Uint8Array(WIDTH * HEIGHT);
  let onInk = 0;
  let colorError = 0;
  for (const particle of particles) {
    const at = pixelOf(particle);
    for (let y = -2; y <= 2; y++) near.fill(1, at + y * WIDTH - 2, at + y * WIDTH + 3);
    if (!pixels[4 * at + 3]) continue;
    onInk++;
    for (const [c, name] of ["r", "g", "b"].entries())
      colorError += Math.abs(particle[name] - pixels[4 * at + c] / 255);
  }
  const solid = near.filter((_, at) => pixels[4 * at + 3] > 200);
  const reached = solid.filter(Boolean).length / solid.length;
  return { onInk: onInk / particles.length, reached, colorError: colorError / 3 / onInk };
}
