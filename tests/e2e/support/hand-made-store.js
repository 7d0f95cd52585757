// Lays hand-made sprites out as picture/gpu_store.c would lay out particles that look like them, seen down the z axis.
import { SPRITE_BYTES, SPRITE_OFFSET } from "../../../web/picture.ts";
import { BATCH_UNIFORM_WORDS, STORE_TEXELS } from "../../../web/protocol/store.ts";
import { TRAIL_SERIAL } from "../../../web/render/description.ts";
import { MOST_THINNING_GAIN } from "../../../web/render/generated.ts";

const PAGE = 512;
const ROW_WORDS = STORE_TEXELS * 4;
const JOINED_LOOKS = ["ribbon", "strands", "surface"];
/** Age, life, id, size, colour, angle and aspect; and position and velocity. */
const [FIXED_CHANNELS, CHANGING_CHANNELS] = [0b10111111000000, 0b111111];

const bits = (value) => new Uint32Array(Float32Array.of(value).buffer)[0];
const ONE = bits(1);

/** The words of a sprite's channels: the fixed ones, and then the changing. */
function channelsOf(sprite) {
  const word = (member, index = 0) => sprite.getUint32(SPRITE_OFFSET[member] + 4 * index, true);
  const [age, angle] = ["age", "angle"].map((member) => sprite.getFloat32(SPRITE_OFFSET[member], true));
  const [progress, aspect] = ["progress", "aspect"].map((member) => sprite.getUint16(SPRITE_OFFSET[member], true));
  const life = progress ? (age * 60 * 65535.01) / progress : 1e30;
  const fixed = [bits(age * 60), bits(life), word("id"), word("size"), word("color"), bits(angle / (2 * Math.PI))];
  const motion = ["position", "velocity"].flatMap((member) => [0, 1, 2].map((axis) => word(member, axis)));
  return [...fixed, bits(aspect / 256), ...motion];
}

/** Returns the texel at which the table of pages begins. */
function putPages(words, sprites) {
  const table = [];
  for (let first = 0; first < sprites.length; first += PAGE) {
    const page = sprites.slice(first, first + PAGE).map(channelsOf);
    table.push(words.length, words.length + 7 * PAGE, page.length | ((PAGE / 4) << 16), 0, ONE, 0, 0, 0);
    for (const channel of page[0].keys())
      for (let slot = 0; slot < PAGE; slot++) words.push(page[slot]?.[channel] ?? 0);
  }
  return (words.push(...table) - table.length) / 4;
}

/** Returns its address. */
function putOrder(words, sprites) {
  const z = (index) => sprites[index].getFloat32(SPRITE_OFFSET.position + 8, true);
  const address = words.length;
  for (const index of [...sprites.keys()].sort((a, b) => z(a) - z(b))) words.push(index);
  while (words.length % 4) words.push(0);
  return address;
}

export function storeOf({ sprites, batches, description }) {
  const words = [];
  const stored = batches.map(({ serial, first, count, live }, index) => {
    const { look } = description.systems[index];
    const uniforms = new Uint32Array(BATCH_UNIFORM_WORDS);
    const batch = { drawn: count, gain: 1, items: count, first: words.length / 4, uniforms };
    if (serial >= TRAIL_SERIAL || JOINED_LOOKS.includes(look.type)) {
      for (const word of new Uint32Array(sprites, first * SPRITE_BYTES, (count * SPRITE_BYTES) / 4)) words.push(word);
      return batch;
    }
    const own = Array.from({ length: count }, (_, i) => new DataView(sprites, (first + i) * SPRITE_BYTES));
    batch.first = putPages(words, own);
    uniforms.set([
      PAGE,
      look.sort ? putOrder(words, own) : 0,
      2 ** 32 - 1,
      0,
      FIXED_CHANNELS,
      CHANGING_CHANNELS,
      0,
      ONE,
    ]);
    // The energy, and the diagonal of the axes.
    for (const at of [14, 24, 29, 34]) uniforms[at] = ONE;
    return { ...batch, gain: Math.min(live / count, MOST_THINNING_GAIN) };
  });
  const rows = Math.ceil((words.length + 1) / ROW_WORDS);
  const texels = new Uint32Array(rows * ROW_WORDS);
  texels.set(words);
  return {
    stored,
    forwards: [[0, 0, -1]],
    upload: { rows, isWhole: true, runs: [{ first: 0, rows }], texels: texels.buffer },
  };
}
