// The "Encodings" of docs/snapshots.md. It shares nothing with the C code, so that it checks the page.

export const signed = (n) => (n >>> 1) ^ -(n & 1);

export class Reader {
  #at = 0;
  #bit = 0;

  constructor(bytes) {
    this.bytes = Buffer.from(bytes);
  }

  get done() {
    return this.#at === this.bytes.length;
  }

  take(count) {
    if (this.#at + count > this.bytes.length) throw new Error("read past the end");
    this.#at += count;
    return this.bytes.subarray(this.#at - count, this.#at);
  }

  u8 = () => this.take(1)[0];
  f32 = () => this.take(4).readFloatLE();
  block = () => this.take(this.varint());

  varint() {
    const byte = this.u8();
    return byte < 128 ? byte : byte - 128 + 128 * this.varint();
  }

  *sections() {
    while (!this.done) yield [this.u8(), new Reader(this.block())];
  }

  #bits(width) {
    let value = 0;
    for (let i = 0; i < width; i++, this.#bit++) {
      value += ((this.bytes[this.#at + (this.#bit >> 3)] >> (this.#bit & 7)) & 1) * 2 ** i;
    }
    return value;
  }

  #run(count, next) {
    const numbers = Array.from({ length: count }, next);
    this.take(Math.ceil(this.#bit / 8));
    this.#bit = 0;
    return numbers;
  }

  #coded(count) {
    const first = this.u8();
    const lengths = this.#run(this.u8() - first, () => this.#bits(4));
    // A leading 1 keeps words of different lengths apart.
    const tokens = new Map();
    for (let length = 1, word = 0; length <= 10; length++, word *= 2) {
      for (const [i, own] of lengths.entries()) if (own === length) tokens.set(2 ** length + word++, first + i);
    }
    return this.#run(count, () => {
      let word = 1;
      while (!tokens.has(word)) {
        if (word >= 1024) throw new Error("no such code word");
        word = word * 2 + this.#bits(1);
      }
      const token = tokens.get(word);
      const extra = token < 8 ? 0 : Math.floor(token / 4) - 1;
      return (token - 4 * extra) * 2 ** extra + this.#bits(extra);
    });
  }

  list(count) {
    const form = this.u8();
    if (form <= 32) return this.#run(count, () => this.#bits(form));
    if (form === 33) return this.#coded(count);
    const numbers = Array(count).fill(0);
    const slots = this.slots();
    for (const [i, number] of this.list(slots.length).entries()) numbers[slots[i]] = number + 1;
    return numbers;
  }

  slots() {
    const count = this.varint();
    const slots = [this.varint()];
    for (const gap of count > 1 ? this.list(count - 1) : []) slots.push(slots.at(-1) + gap + 1);
    return slots;
  }

  /** Signed values. */
  column(count) {
    const head = this.varint();
    const center = signed(Math.floor(head / 2));
    let previous = head % 2 ? signed(this.varint()) : 0;
    return this.list(count).map((number) => {
      previous = ((head % 2 ? previous : 0) + center + signed(number)) | 0;
      return previous;
    });
  }
}
