import { Vector3 } from "three";
import type { Rgba } from "./description.ts";

export function toLinear(srgb: number): number {
  return srgb < 0.04045 ? srgb / 12.92 : ((srgb + 0.055) / 1.055) ** 2.4;
}

export function linearColor([r, g, b]: Rgba, scale = 1): Vector3 {
  return new Vector3(toLinear(r), toLinear(g), toLinear(b)).multiplyScalar(scale);
}
