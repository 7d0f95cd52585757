/** Buffers under this many bytes come and go without a collection. */
const UNNOTICED = 4e6;
const MOST_RESERVED = 384e6;

/** One of the buffers that carry pictures to the page and come back. */
export class Carrier {
  #spare?: ArrayBuffer;
  /**
   * V8 collects the whole heap whenever a thread's buffers have grown by about a tenth, and counts one that comes back
   * as growth. That would be in every frame. This buffer, which is never touched and so takes addresses but no memory,
   * keeps the one that travels well under a tenth.
   */
  #reserved = new ArrayBuffer(0);

  recycle(buffer?: ArrayBuffer): void {
    this.#spare = buffer ?? this.#spare;
  }

  /** New buffers have room to spare, in whole `unit`s, so that a size that wavers does not allocate at every frame. */
  take(size: number, unit: number): ArrayBuffer {
    const roomy = Math.ceil((size * 1.125) / unit + 1024) * unit;
    const spare = this.#spare;
    this.#spare = undefined;
    if (spare && spare.byteLength >= size && spare.byteLength <= 4 * roomy) return spare;
    this.#reserve(roomy < UNNOTICED ? 0 : Math.min(16 * roomy, MOST_RESERVED));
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
