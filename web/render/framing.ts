/** Finds a point of view for a scene that has no camera, from where its particles have lately been. */
import { Box3, MathUtils, Vector3 } from "three";
import { type Picture, TICK_RATE } from "../picture.ts";
import { TRAIL_SERIAL, type View } from "./description.ts";
import { sampleBatch } from "./sampling.ts";

const FOV = 40;
const GLANCE_TICKS = TICK_RATE / 4;
const GLANCES = 32;
const SAMPLES = 48;
/** This share of a system may lie beyond each side, so that a few strays do not shrink the rest. */
const STRAYS = 0.03;
/** A ball is the bright middle of a sprite, which is this many radii across. */
const WHOLE_SPRITE = 3;

interface Ball {
  center: Vector3;
  radius: number;
}

function boxRound(balls: Ball[]): Box3 {
  const box = new Box3();
  const skipped = Math.floor(balls.length * STRAYS);
  for (const axis of ["x", "y", "z"] as const) {
    box.min[axis] = Float64Array.from(balls, (ball) => ball.center[axis] - ball.radius).sort()[skipped];
    box.max[axis] = -Float64Array.from(balls, (ball) => -ball.center[axis] - ball.radius).sort()[skipped];
  }
  return box;
}

export class Framing {
  private glances: { tick: number; systems: Map<number, Ball[]> }[] = [];

  watch({ tick, sprites, batches }: Picture): void {
    const last = this.glances.at(-1);
    if (last && Math.abs(tick - last.tick) < GLANCE_TICKS) return;
    const systems = new Map<number, Ball[]>();
    for (const batch of batches.filter(({ serial }) => serial < TRAIL_SERIAL)) {
      const balls: Ball[] = [];
      sampleBatch(sprites, batch, SAMPLES, ({ position, size, alpha }) => {
        if (alpha > 0.03) balls.push({ center: position.clone(), radius: size * 0.35 });
      });
      if (balls.length) systems.set(batch.serial, balls);
    }
    if (systems.size) this.glances = [...this.glances.slice(1 - GLANCES), { tick, systems }];
  }

  /** Holds the particles and `props` in a viewport of the given width over height. */
  view(props: Box3, aspect: number): View {
    const box = props.clone();
    for (const serial of new Set(this.glances.flatMap(({ systems }) => [...systems.keys()]))) {
      box.union(boxRound(this.glances.flatMap(({ systems }) => systems.get(serial) ?? [])));
    }
    if (box.max.x <= box.min.x) box.set(new Vector3(-2, 0, -2), new Vector3(2, 4, 2));
    const target = box.getCenter(new Vector3());
    const size = box.getSize(new Vector3());
    const balls = this.glances.flatMap(({ systems }) => [...systems.values()].flat());
    const least = balls.reduce((most, { radius }) => Math.max(most, radius * WHOLE_SPRITE), size.length() / 1000);
    size.max(new Vector3(least, least, 0));
    // Face what is flat like a wall, and look down on what is flat like a floor.
    const degrees = size.z < 0.1 * size.y ? 0 : MathUtils.lerp(26, 7, Math.min(size.y / size.z, 1));
    const pitch = MathUtils.degToRad(degrees);
    const height = size.y * Math.cos(pitch) + size.z * Math.sin(pitch) * 0.6;
    const fit = Math.max(height, size.x / aspect) / 2 / Math.tan(MathUtils.degToRad(FOV / 2));
    const back = new Vector3(0, Math.sin(pitch), Math.cos(pitch)).multiplyScalar(fit * 1.22 + size.z * 0.3);
    return { position: back.add(target).toArray(), target: target.toArray(), fov: FOV };
  }
}
