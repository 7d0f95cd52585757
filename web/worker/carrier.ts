/** Buffers under this many bytes come and go without a collection. */
const UNNOTICED = 4e6;
const MOST_RESERVED = 384e6;
/** A buffer is given up when it has been too large for this many pictures. */
const REMEMBERED = 60;

const roomFor = (size: number, unit: number) => Math.ceil((size * 1.125) / unit + 1024) * unit;

/** One of the buffers that carry pictures to the page and come back. */
export class Carrier {
  #spare?: ArrayBuffer;
  readonly #sizes: number[] = [];
  /**
   * V8 collects the whole heap whenever a thread's buffers have grown by about a tenth, and counts one that comes back
   * twice. That would be in every frame. This buffer, which is never touched and so takes addresses but no memory,
   * keeps the one that travels under a twentieth.
   */
  #reserved = new ArrayBuffer(0);

  recycle(buffer?: ArrayBuffer): void {
    this.#spare = buffer ?? this.#spare;
  }

  /** New buffers have room to spare, in whole `unit`s, so that a size that wavers does not allocate at every frame. */
  take(size: number, unit: number): ArrayBuffer {
    const roomy = roomFor(size, unit);
    if (this.#sizes.push(size) > REMEMBERED) this.#sizes.shift();
    const most = Math.min(4 * roomy, 1.25 * roomFor(Math.max(...this.#sizes), unit));
    const spare = this.#spare;
    this.#spare = undefined;
    if (spare && spare.byteLength >= size && spare.byteLength <= most) return spare;
    this.#reserve(roomy < UNNOTICED ? 0 : Math.min(24 * roomy, MOST_RESERVED));
    return new ArrayBuffer(roomy);
  }

  #reserve(size: number): void {
    if (size <= this.#reserved.byteLength && size >= this.#reserved.byteLength / 8) return;
    try {
      this.#reserved = new ArrayBuffer(size);
    } catch {
      // A device that is short of addresses only collects more often.
    }
  }
}
