/** One of the buffers that carry pictures to the page and come back. */
export class Carrier {
  #spare?: ArrayBuffer;

  recycle(buffer?: ArrayBuffer): void {
    this.#spare = buffer ?? this.#spare;
  }

  /** New buffers have room to spare, in whole `unit`s, so that a size that wavers does not allocate at every frame. */
  take(size: number, unit: number): ArrayBuffer {
    const roomy = Math.ceil((size * 1.25) / unit + 1024) * unit;
    const spare = this.#spare;
    this.#spare = undefined;
    return spare && spare.byteLength >= size && spare.byteLength <= 4 * roomy ? spare : new ArrayBuffer(roomy);
  }
}
