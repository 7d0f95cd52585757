/** Props' geometry, at their true size so that patterns can be measured in metres. engine/stage/stage.h has each. */
import {
  BoxGeometry,
  BufferGeometry,
  CircleGeometry,
  ConeGeometry,
  CylinderGeometry,
  Float32BufferAttribute,
  RingGeometry,
  SphereGeometry,
} from "three";
import { mergeGeometries } from "three/addons/utils/BufferGeometryUtils.js";
import type { Vec3 } from "../picture.ts";
import type { Prop } from "./description.ts";

const PLANE_RADIUS = 2500;

const facingUp = (geometry: BufferGeometry) => geometry.rotateX(-Math.PI / 2);

/** Rings that widen outward, since one huge triangle would interpolate coarsely near the camera. */
function plane(): BufferGeometry {
  const radii = [0, 10, 40, 160, 640, PLANE_RADIUS];
  return facingUp(mergeGeometries(radii.slice(1).map((outer, i) => new RingGeometry(radii[i], outer, 12))));
}

function roof([x, y, z]: Vec3): BufferGeometry {
  const ends = [-1, 1].flatMap((end) => [
    [end, -1, -1],
    [end, -1, 1],
    [end, 1, 0],
  ]);
  const faces = [0, 1, 2, 3, 5, 4, 1, 4, 5, 1, 5, 2, 0, 2, 5, 0, 5, 3, 0, 3, 4, 0, 4, 1];
  const positions = faces.flatMap((corner) => ends[corner]);
  const geometry = new BufferGeometry().setAttribute("position", new Float32BufferAttribute(positions, 3));
  geometry.scale(x / 2, y / 2, z / 2).computeVertexNormals();
  return geometry;
}

function tube(radius: number, height: number, thickness: number, sides: number): BufferGeometry {
  const inner = Math.max(radius - thickness, 0);
  const wall = (at: number) => new CylinderGeometry(at, at, height, sides, 1, true);
  const rim = () => facingUp(new RingGeometry(inner, radius, sides)).translate(0, height / 2, 0);
  return mergeGeometries([wall(radius), wall(inner), rim(), rim().rotateX(Math.PI)]);
}

/** Undefined for a type that only a later version knows. */
export function propGeometry(prop: Prop): BufferGeometry | undefined {
  const { size = [1, 1, 1], radius = 0.5, height = 1, thickness = 0.1 } = prop;
  const sides = radius < 0.3 ? 16 : 48;
  switch (prop.type) {
    case "box":
      return new BoxGeometry(...size);
    case "plane":
      return plane();
    case "sphere":
      return new SphereGeometry(radius, sides, sides / 2);
    case "cylinder":
      return new CylinderGeometry(radius, radius, height, sides);
    case "cone":
      return new ConeGeometry(radius, height, sides / 2);
    case "roof":
      return roof(size);
    case "tube":
      return tube(radius, height, thickness, sides);
    case "water":
      return facingUp(new CircleGeometry(radius, sides));
  }
}
