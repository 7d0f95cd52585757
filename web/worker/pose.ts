import type { Vec3 } from "../picture.ts";
import type { Reach } from "../protocol/messages.ts";

/** Where an effect is drawn: its fields as cues and eases have left them. */
export interface Pose {
  name: string;
  parent?: string;
  position: Vec3;
  rotation: Vec3;
  scale: number;
  /** What its path adds between its position and its rotation, as a matrix in column order. */
  travel?: number[];
}

/** The answer to `lookBack`: which moment is on show, and where the effects stand in it. */
export interface Moment extends Reach {
  poses: Pose[];
}
