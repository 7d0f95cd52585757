/** One moment of a scene as arrays to draw. Mirrors picture/picture.h, and is the same in both stream modes. */

export const TICK_RATE = 60;

export type Vec3 = [x: number, y: number, z: number];

/** The size of a mote_sprite (engine/particles/view.h). */
export const SPRITE_BYTES = 48;

/** Where each member of a sprite starts, in bytes. Everything is little-endian. */
export const SPRITE_OFFSET = {
  /** Three float32, in world space. */
  position: 0,
  /** float32: height in metres. */
  size: 12,
  /** Three float32, in metres a second. */
  velocity: 16,
  /** Four uint8: sRGB, then straight alpha. */
  color: 28,
  /** float32, in seconds. */
  age: 32,
  /** float32, in radians. */
  angle: 36,
  /** uint32. */
  id: 40,
  /** uint16: age over life, 0 to 65535. */
  progress: 44,
  /** uint16: width over height, in 256ths. */
  aspect: 46,
} as const;

/** The sprites of one system, oldest first. */
export interface Batch {
  /** Names the system, as in the description. */
  serial: number;
  first: number;
  count: number;
  /** How many there were before thinning. */
  live: number;
  /** A box round the sprites, their size included. */
  low: Vec3;
  high: Vec3;
}

/** Everything to draw but the sprites, with defaults filled in. web/render/ knows the fields of a stage and a look. */
export interface Description<Stage = unknown, Look = unknown> {
  stage: Stage;
  /** `turn` is the three axes of a look that its effect has turned. */
  systems: { serial: number; effect: string; system: string; look: Look; turn?: number[] }[];
}

export const MESH_ROW = 1024;

/** A model, whole or in pieces, as shaders/lib/mesh.glsl reads it. */
export interface DrawnMesh {
  key: string;
  /** Four to a texel, in rows of MESH_ROW texels. */
  texels: Uint32Array;
  indices: Uint32Array;
}

export const meshKey = (model: string, pieces: number) => `${model}/${pieces}`;
export const piecesOf = (key: string) => Number(key.slice(key.lastIndexOf("/") + 1));

/** Draw a sprite at position + velocity * seconds since `tick`, and not at all where that is before its birth. */
export interface Picture<D = Description> {
  tick: number;
  /** `spriteCount` sprites, then spare room. Buffers are reused, so it is the holder's only until the next picture. */
  sprites: ArrayBuffer;
  spriteCount: number;
  batches: Batch[];
  /** The same object from picture to picture until it changes. */
  description: D;
  /** Those that the description names. The same array from picture to picture until it changes. */
  meshes?: DrawnMesh[];
}

/** Thins the picture, never the simulation. */
export interface DetailLimit {
  eye: Vec3;
  /** Half the viewport's height over tan(half the vertical field of view). */
  pixelsPerRadian: number;
  /** At most this many for each pixel that a system covers. */
  spritesPerPixel: number;
  /** In all, shared among systems by their area on screen. */
  maxSprites: number;
}
