// Node 18 has no zlib.crc32.
import CRC32 from "crc-32";

export const crc32 = (data) => CRC32.buf(Buffer.from(data)) >>> 0;
