// Runs in the browser: a game's own renderer and scene, seen from (0, 0, 10) with 8 pixels to the metre at z = 0.
import * as mote from "mote-particles";
import * as THREE from "three";

const SIZE = 64;

class Game {
  scene = new THREE.Scene();
  camera = new THREE.PerspectiveCamera((Math.atan(0.4) * 360) / Math.PI, 1, 0.1, 100).translateZ(10);

  constructor(options) {
    this.renderer = new THREE.WebGLRenderer(options);
    this.renderer.setSize(SIZE, SIZE);
    this.gl = this.renderer.getContext();
  }

  add(client) {
    const object = new mote.MoteObject(client);
    this.scene.add(object);
    return object;
  }

  /** Draws a frame, and gives the colour at a point of the plane z = 0. */
  colorAt(x, y) {
    this.renderer.render(this.scene, this.camera);
    const bytes = new Uint8Array(4);
    this.gl.readPixels(SIZE / 2 + x * 8, SIZE / 2 + y * 8, 1, 1, this.gl.RGBA, this.gl.UNSIGNED_BYTE, bytes);
    return [...bytes.subarray(0, 3)];
  }

  /** Draws frames until `condition` gives something truthy, and returns that. */
  async until(condition) {
    for (const deadline = performance.now() + 30_000; performance.now() < deadline; ) {
      this.renderer.render(this.scene, this.camera);
      const result = await condition();
      if (result) return result;
      await new Promise((resolve) => setTimeout(resolve, 16));
    }
    throw new Error(`timed out waiting for ${condition}`);
  }

  get memory() {
    const { memory, programs } = this.renderer.info;
    return { ...memory, programs: programs.length };
  }

  clear() {
    for (const child of [...this.scene.children]) child.removeFromParent().dispose?.();
  }
}

function positionsIn({ picture }) {
  const floats = new Float32Array(picture?.sprites ?? 0);
  return Array.from({ length: picture?.spriteCount ?? 0 }, (_, index) => [
    ...floats.subarray(index * 12, index * 12 + 3),
  ]);
}

const load = async (name) => (await fetch(`${name}.mote`)).arrayBuffer();

Object.assign(window, mote, { THREE, Game, positionsIn, load, game: new Game() });
