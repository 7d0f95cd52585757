/** The ways in which cameras have lately looked at the particles. A picture is sorted for each, as on a split screen. */
import type { Vector3 } from "three";
import type { Vec3 } from "../picture.ts";
import { MOST_VIEWS } from "./generated.ts";

/** Cameras within 15° of each other share an order. */
const ALIKE = 0.966;
/** A view is kept for this many requests after a camera last had it. */
const KEPT = 2;

const cosine = (forward: Vector3, [x, y, z]: Vec3) => forward.x * x + forward.y * y + forward.z * z;

/** The index of the one most like `forward`. */
export function nearestView(forwards: Vec3[], forward: Vector3): number {
  const cosines = forwards.map((each) => cosine(forward, each));
  return Math.max(0, cosines.indexOf(Math.max(...cosines)));
}

export class Views {
  private seen: { forward: Vec3; at: number }[] = [];
  private requests = 0;

  note(forward: Vector3): void {
    const view = { forward: forward.toArray(), at: this.requests };
    const nearest = nearestView(this.forwards, forward);
    const isNew = this.seen.length === 0 || cosine(forward, this.seen[nearest].forward) < ALIKE;
    this.seen[isNew && this.seen.length < MOST_VIEWS ? this.seen.length : nearest] = view;
  }

  /** Those to sort the next picture for, `forward` among them. */
  request(forward: Vector3): Vec3[] {
    this.requests++;
    this.seen = this.seen.filter(({ at }) => this.requests - at <= KEPT);
    this.note(forward);
    return this.forwards;
  }

  private get forwards(): Vec3[] {
    return this.seen.map(({ forward }) => forward);
  }
}
