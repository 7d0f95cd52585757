// Images with an EXIF orientation, written from the specifications of EXIF, JPEG, PNG, WebP and TIFF.
import { PNG } from "pngjs";
import CRC from "pngjs/lib/crc.js";

export const ORIENTATIONS = [1, 2, 3, 4, 5, 6, 7, 8];

/** EXIF's own table: the sides of the upright picture that the stored row 0 and column 0 are on. */
const SIDES = [
  "top left",
  "top right",
  "bottom right",
  "bottom left",
  "left top",
  "right top",
  "right bottom",
  "left bottom",
];

/** How a file with `orientation` stores the picture whose RGBA at (x, y) is `colorAt(x, y)`. */
export function storedPixels(orientation, width, height, colorAt) {
  const [rowSide, columnSide] = SIDES[orientation - 1].split(" ");
  const from = (side, steps) =>
    ({ top: { y: steps }, bottom: { y: height - 1 - steps }, left: { x: steps }, right: { x: width - 1 - steps } })[
      side
    ];
  const [columns, rows] = /top|bottom/.test(rowSide) ? [width, height] : [height, width];
  const data = Array.from({ length: columns * rows }, (_, index) => {
    const { x, y } = { ...from(rowSide, Math.floor(index / columns)), ...from(columnSide, index % columns) };
    return colorAt(x, y);
  });
  return { width: columns, height: rows, data: data.flat() };
}

function integer(value, size, order = "BE") {
  const bytes = Buffer.alloc(size);
  bytes[`writeUInt${order}`](value, 0, size);
  return bytes;
}

/** A TIFF structure with 16-bit `tags`, after `pixels`. */
function tiffOf(tags, order, pixels = []) {
  const [short, long] = [(value) => integer(value, 2, order), (value) => integer(value, 4, order)];
  const entries = Object.entries(tags).map(([tag, value]) =>
    Buffer.concat([short(Number(tag)), short(3), long(1), short(value), short(0)]),
  );
  const head = [Buffer.from(order === "BE" ? "MM" : "II"), short(42), long(8 + pixels.length), Buffer.from(pixels)];
  return Buffer.concat([...head, short(entries.length), ...entries, long(0)]);
}

/** Both byte orders are in use, so each gets half of the orientations. */
const orderOf = (orientation) => (orientation % 2 ? "BE" : "LE");
const exif = (orientation) => tiffOf({ 263: 1, 274: orientation }, orderOf(orientation));
const JPEG_MARK = Buffer.from("Exif\0\0");

export function orientedTiff(orientation, { width, height, data }) {
  const tags = { 256: width, 257: height, 258: 8, 262: 2, 273: 8, 274: orientation, 277: 4, 279: data.length, 338: 1 };
  return tiffOf(tags, orderOf(orientation), data);
}

/** Some programs put the chunk after the pixels. */
export function orientedPng(orientation, { width, height, data }) {
  const plain = PNG.sync.write({ width, height, data: Buffer.from(data) });
  const body = Buffer.concat([Buffer.from("eXIf"), exif(orientation)]);
  const at = orientation === 8 ? plain.length - 12 : 33;
  const chunk = [integer(body.length - 4, 4), body, integer(CRC.crc32(body) >>> 0, 4)];
  return Buffer.concat([plain.subarray(0, at), ...chunk, plain.subarray(at)]);
}

function encode(page, type, pixels) {
  const inPage = ({ type, width, height, data }) => {
    const canvas = Object.assign(document.createElement("canvas"), { width, height });
    canvas.getContext("2d").putImageData(new ImageData(Uint8ClampedArray.from(data), width), 0, 0);
    return canvas.toDataURL(type, 1).split(",")[1];
  };
  return page.evaluate(inPage, { type, ...pixels }).then((text) => Buffer.from(text, "base64"));
}

/** `page` is a browser's, which does the compressing. */
export async function orientedJpeg(orientation, pixels, page) {
  const plain = await encode(page, "image/jpeg", pixels);
  const segment = (kind, body) => Buffer.concat([Buffer.from([0xff, kind]), integer(body.length + 2, 2), body]);
  const before = [
    segment(0xfe, Buffer.from("a comment")),
    segment(0xe1, Buffer.from("http://ns.adobe.com/xap/1.0/\0")),
  ];
  const tags = segment(0xe1, Buffer.concat([JPEG_MARK, exif(orientation)]));
  return Buffer.concat([plain.subarray(0, 2), ...before, tags, plain.subarray(2)]);
}

export async function orientedWebp(orientation, pixels, page) {
  const plain = await encode(page, "image/webp", pixels);
  const chunk = (name, ...parts) => {
    const body = Buffer.concat(parts);
    return Buffer.concat([Buffer.from(name), integer(body.length, 4, "LE"), body, Buffer.alloc(body.length % 2)]);
  };
  const sides = [pixels.width, pixels.height].map((side) => integer(side - 1, 3, "LE"));
  const header = chunk("VP8X", integer(8, 4, "LE"), ...sides);
  const tags = chunk("EXIF", orientation === 6 ? JPEG_MARK : Buffer.alloc(0), exif(orientation));
  return chunk("RIFF", Buffer.from("WEBP"), header, plain.subarray(plain.indexOf("VP8L")), tags);
}
