/** Looks and the stage as a picture describes them: the tables of engine/looks and engine/stage, with every default. */
import type { Description, Picture, Vec3 } from "../picture.ts";

/** sRGB and straight alpha, each 0 to 1. */
export type Rgba = [r: number, g: number, b: number, a: number];
export type Gradient = [t: number, ...color: Rgba][];
export type Blend = "additive" | "alpha" | "premultiplied" | "multiply";

export interface Feedback {
  seconds: number;
  gain: number;
  blur: number;
  drift: Vec3;
  turn: number;
  palette: Gradient | null;
  cycle: number;
}

export interface Flipbook {
  columns: number;
  rows: number;
  frames: number | null;
  rate: number | null;
  blend: boolean;
  random_start: boolean;
}

/** Each type of look has only some of the optional members. */
export interface Look {
  type: "sprite" | "solid" | "ribbon" | "liquid" | "strands" | "surface" | "model" | "fragments";
  brightness: number;
  light: { intensity: number; range: number; flicker: number };
  blend?: Blend;
  texture?: string | null;
  flipbook?: Flipbook;
  facing?: "camera" | "velocity" | "axis" | "flat" | "tumble" | "stretched" | "level" | "upright";
  axis?: Vec3;
  anchor?: string;
  stretch?: number;
  length?: number;
  length_per_speed?: number;
  sort?: boolean;
  softness?: number;
  lit?: number;
  shape?: "cube" | "tetrahedron" | "sphere";
  clarity?: number;
  foam?: number | null;
  gloss?: number;
  translucency?: number;
  accent?: Rgba;
  gap?: number | null;
  trail?: { seconds: number; brightness: number; points: number };
  feedback?: Feedback;
  model?: string | null;
  pieces?: number;
  rotation?: Vec3;
  stride?: number;
  stand?: boolean;
  depth?: number;
  inside?: Rgba;
  glow?: number;
}

export interface Prop {
  type: "box" | "plane" | "sphere" | "cylinder" | "cone" | "roof" | "tube" | "water" | "model";
  position: Vec3;
  rotation: Vec3;
  color: Rgba;
  emissive: Rgba;
  brightness?: number;
  surface?: string;
  size?: Vec3;
  radius?: number;
  height?: number;
  thickness?: number;
  model?: string | null;
  length?: number;
}

export type Light = { color: Rgba; intensity: number } & (
  | { type: "point"; position: Vec3; range: number; flicker: number }
  | { type: "directional"; direction: Vec3 }
  | { type: "ambient"; ground: Rgba | null }
);

export interface View {
  position: Vec3;
  target: Vec3;
  /** Degrees, top to bottom. */
  fov: number;
}

export interface Sky {
  type: "sky";
  zenith: Rgba;
  horizon: Rgba;
  glow: Rgba;
  sun: Vec3;
  stars: number;
  clouds: number;
  fog: number;
  floor: boolean;
}

export type Background = Sky | { type: "color"; color: Rgba };

export interface Post {
  exposure: number;
  bloom: number;
  tone: "soft" | "clip";
  vignette: number;
  feedback: Feedback;
}

export interface Stage {
  props: Record<string, Prop>;
  lights: Record<string, Light>;
  cameras: Record<string, View>;
  background: Background;
  post: Post;
}

export type SceneDescription = Description<Stage, Look>;
export type ScenePicture = Picture<SceneDescription>;

/** Added to a system's serial in the batch that holds its trails (picture/trails.h). */
export const TRAIL_SERIAL = 0x80000000;
