import { decompress } from "fzstd";

/** MOTE_MAX_MESSAGE in protocol/wire/frames.h. */
const MAX_MESSAGE = 65536;
const MAGIC = 0xfd2fb528;
const RUN_LENGTH_BLOCK = 1;

/** fzstd allocates whatever each frame's header claims, so the headers are checked first (RFC 8878, section 3.1.1). */
function checkOneSmallFrame(message: Uint8Array): void {
  let at = 0;
  const read = (size: number) => {
    at += size;
    return message.subarray(at - size, at).reduceRight((value, byte) => value * 256 + byte, 0);
  };
  if (read(4) !== MAGIC) throw new Error("a message starts like zstd, but is not");
  const flags = read(1);
  const singleSegment = (flags >> 5) & 1;
  at += 1 - singleSegment + [0, 1, 2, 4][flags & 3];
  const sizeBytes = [singleSegment, 2, 4, 8][flags >> 6];
  const size = read(sizeBytes) + (sizeBytes === 2 ? 256 : 0);
  if (size < 1 || size > MAX_MESSAGE) throw new Error(`a zstd frame must state a size of 1 to ${MAX_MESSAGE} bytes`);

  for (let isLast = false; !isLast && at < message.length; ) {
    const header = read(3);
    isLast = (header & 1) === 1;
    at += ((header >> 1) & 3) === RUN_LENGTH_BLOCK ? 1 : header >> 3;
  }
  const checksumBytes = flags & 4;
  if (at + checksumBytes !== message.length) throw new Error("a message is not exactly one zstd frame");
}

/** A binary message as the replica takes it. Throws when it is malformed or too long. */
export function unwrap(message: Uint8Array): Uint8Array {
  if (message.length > MAX_MESSAGE) throw new Error(`a message is longer than ${MAX_MESSAGE} bytes`);
  if (message[0] !== (MAGIC & 0xff)) return message;
  checkOneSmallFrame(message);
  return decompress(message);
}
