// The allocator that a viewer lives on for days.
import assert from "node:assert/strict";
import { test } from "node:test";
import { instantiate } from "./support/wasm.js";

const MEGABYTE = 1 << 20;

function seeded(seed) {
  return () => {
    seed = (Math.imul(seed, 1664525) + 1013904223) >>> 0;
    return seed / 2 ** 32;
  };
}

test("blocks are aligned and never overlap, and churn does not grow the heap", () => {
  const wasm = instantiate();
  const random = seeded(1);
  const start = wasm.memory.buffer.byteLength;
  const blocks = [];
  let held = 0;
  let mostHeld = 0;
  const bytesOf = ({ at, size }) => Buffer.from(wasm.memory.buffer, at, size);

  for (let round = 0; round < 50_000; round++) {
    const slot = Math.floor(random() * 500);
    const old = blocks[slot];
    if (old) {
      assert.ok(bytesOf(old).equals(Buffer.alloc(old.size, old.fill)), `a block was overwritten by round ${round}`);
      wasm.mote_release(old.at);
    }
    const size = Math.floor(2 ** (random() * 17)) - 1;
    blocks[slot] = { at: wasm.mote_allocate(size), size, fill: round & 255 };
    assert.ok(blocks[slot].at > 0 && blocks[slot].at % 32 === 0);
    bytesOf(blocks[slot]).fill(round & 255);
    held += size - (old?.size ?? 0);
    mostHeld = Math.max(mostHeld, held);
  }
  assert.ok(wasm.memory.buffer.byteLength - start < 1.25 * mostHeld);
});

test("small blocks freed in any order merge into one that a large request reuses", () => {
  const wasm = instantiate();
  const random = seeded(2);
  const blocks = Array.from({ length: 8192 }, () => ({ at: wasm.mote_allocate(1024), order: random() }));
  const size = wasm.memory.buffer.byteLength;
  const first = blocks[0].at;
  for (const { at } of blocks.sort((a, b) => a.order - b.order)) wasm.mote_release(at);
  assert.equal(wasm.mote_allocate(8 * MEGABYTE), first);
  assert.equal(wasm.memory.buffer.byteLength, size);
});

test("a request that cannot be met gives NULL and leaves the heap usable", () => {
  const wasm = instantiate();
  for (const size of [2 ** 32 - 1, 2 ** 32 - 8, 2 ** 31 + 1]) assert.equal(wasm.mote_allocate(size), 0);
  wasm.mote_release(0);
  assert.notEqual(wasm.mote_allocate(MEGABYTE), 0);
});
