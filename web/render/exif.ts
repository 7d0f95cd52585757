/**
 * Finds the EXIF orientation of a PNG or WebP file, by the same rules as convert/base/exif.c. Every browser stands a JPEG
 * upright, but they differ on these two.
 */

export const UPRIGHT = 1;
const ORIENTATION_TAG = 0x112;
const SHORT = 3;

interface Chunk {
  /** Where it begins and ends in the file, and the TIFF structure that it holds. */
  start: number;
  end: number;
  tags: Uint8Array;
}

const nameAt = (bytes: Uint8Array, at: number) => String.fromCharCode(...bytes.subarray(at, at + 4));

function findChunk(bytes: Uint8Array): Chunk | undefined {
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  const name = (at: number) => nameAt(bytes, at);
  const isPng = name(0) === "\x89PNG";
  if (!isPng && name(0) !== "RIFF") return undefined;
  for (let at = isPng ? 8 : 12; at + 8 <= bytes.length; ) {
    const size = isPng ? view.getUint32(at) : view.getUint32(at + 4, true);
    const end = at + 8 + size + (isPng ? 4 : size % 2);
    if (at + 8 + size > bytes.length) return undefined;
    if (name(isPng ? at + 4 : at) === (isPng ? "eXIf" : "EXIF")) {
      // Some programs write JPEG's mark in the other formats too.
      return { start: at, end, tags: bytes.subarray(at + (name(at + 8) === "Exif" ? 14 : 8), at + 8 + size) };
    }
    at = end;
  }
  return undefined;
}

function readOrientation({ buffer, byteOffset, length }: Uint8Array): number {
  const tags = new DataView(buffer, byteOffset, length);
  if (length < 8) return UPRIGHT;
  const isLittle = tags.getUint16(0) === 0x4949;
  const first = tags.getUint32(4, isLittle);
  const end = first + 2 > length ? 0 : Math.min(first + 2 + 12 * tags.getUint16(first, isLittle), length);
  for (let at = first + 2; at + 12 <= end; at += 12) {
    if (tags.getUint16(at, isLittle) !== ORIENTATION_TAG || tags.getUint16(at + 2, isLittle) !== SHORT) continue;
    const orientation = tags.getUint16(at + 8, isLittle);
    return orientation >= 1 && orientation <= 8 ? orientation : UPRIGHT;
  }
  return UPRIGHT;
}

/** The orientation, 1 to 8, and the file without it, whose pixels any browser decodes as they are stored. */
export async function takeOrientation(file: Blob): Promise<{ orientation: number; stored: Blob }> {
  const bytes = new Uint8Array(await file.arrayBuffer());
  const chunk = findChunk(bytes);
  const orientation = chunk ? readOrientation(chunk.tags) : UPRIGHT;
  if (!chunk || orientation === UPRIGHT) return { orientation, stored: file };
  const parts = [bytes.subarray(0, chunk.start), bytes.subarray(chunk.end)];
  if (nameAt(bytes, 0) !== "RIFF") return { orientation, stored: new Blob(parts, { type: file.type }) };
  // A WebP file states its own length, so its chunk stays and is emptied.
  chunk.tags.fill(0);
  return { orientation, stored: new Blob([bytes], { type: file.type }) };
}
