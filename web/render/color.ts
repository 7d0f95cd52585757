import { Vector3 } from "three";
import type { Rgba } from "./description.ts";
import { shared } from "./shared.ts";

export function linearColor([r, g, b]: Rgba, scale = 1): Vector3 {
  return new Vector3(...[r, g, b].map((srgb) => shared.mote_to_linear(srgb) * scale));
}
