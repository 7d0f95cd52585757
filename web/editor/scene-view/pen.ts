/** Draws outlines into one set of lines. */
import { BufferGeometry, Color, Float32BufferAttribute, Matrix4, Quaternion, Vector3 } from "three";
import { holdsFormula } from "../model/formulas.ts";
import type { JsonObject } from "../model/json.ts";
import { matrixOf, vectorOf } from "../model/poses.ts";

const SEGMENTS = 48;
const PLANE_REACH = 2;
const point = (x = 0, y = 0, z = 0) => new Vector3(x, y, z);

export class Pen {
  frame = new Matrix4();
  readonly #places: number[] = [];
  readonly #colors: number[] = [];
  #ink = [1, 1, 1, 1];

  dip(color: string, opacity = 1): void {
    this.#ink = [...new Color(color).toArray(), opacity];
  }

  geometry(): BufferGeometry {
    return new BufferGeometry()
      .setAttribute("position", new Float32BufferAttribute(this.#places, 3))
      .setAttribute("color", new Float32BufferAttribute(this.#colors, 4));
  }

  within(inner: Matrix4, draw: () => void): void {
    const outer = this.frame;
    this.frame = outer.clone().multiply(inner);
    draw();
    this.frame = outer;
  }

  /** Draws with the origin at `origin` and +Y along `direction`. */
  along(origin: Vector3, direction: Vector3, draw: () => void): void {
    const turn = new Quaternion().setFromUnitVectors(point(0, 1), direction.clone().normalize());
    this.within(new Matrix4().compose(origin, turn, point(1, 1, 1)), draw);
  }

  line(...points: Vector3[]): void {
    for (let index = 1; index < points.length; index++) {
      for (const end of [points[index - 1], points[index]]) {
        this.#places.push(...end.clone().applyMatrix4(this.frame));
        this.#colors.push(...this.#ink);
      }
    }
  }

  /** In the XZ plane. */
  circle(radius: number, y = 0, turns = 1): void {
    const angles = Array.from({ length: SEGMENTS * turns + 1 }, (_, index) => (2 * Math.PI * index) / SEGMENTS);
    this.line(...angles.map((angle) => point(radius * Math.cos(angle), y, -radius * Math.sin(angle))));
  }

  cross(at: Vector3, reach = 0.08): void {
    for (const axis of [point(reach), point(0, reach), point(0, 0, reach)])
      this.line(at.clone().sub(axis), at.clone().add(axis));
  }

  /** Two circles about Y, joined at four places. */
  drum(lowRadius: number, low: number, highRadius: number, high: number): void {
    this.circle(lowRadius, low);
    this.circle(highRadius, high);
    for (const [x, z] of [
      [1, 0],
      [0, 1],
      [-1, 0],
      [0, -1],
    ])
      this.line(point(x * lowRadius, low, z * lowRadius), point(x * highRadius, high, z * highRadius));
  }

  box({ x, y, z }: Vector3): void {
    const corners = [
      [1, 1],
      [1, -1],
      [-1, -1],
      [-1, 1],
      [1, 1],
    ];
    const corner = ([a, b]: number[], side: number) => point((a * x) / 2, (side * y) / 2, (b * z) / 2);
    for (const side of [-1, 1]) this.line(...corners.map((each) => corner(each, side)));
    for (const each of corners.slice(1)) this.line(corner(each, -1), corner(each, 1));
  }

  arrow(from: Vector3, direction: Vector3, length: number): void {
    if (direction.lengthSq() === 0) return;
    this.along(from, direction, () => {
      this.line(point(), point(0, length));
      this.drum(0.035, length - 0.12, 0, length);
    });
  }

  /** A shape or a prop, told by the fields that it has, so that a new type gets an outline too. Only the engine
   * knows what a formula gives, so a shape that has one gets none. */
  shape(values: JsonObject): void {
    if (Object.values(values).some(holdsFormula)) return;
    const { type, size, normal, points, length } = values;
    const [radius, height, tube] = [values.radius, values.height, values.tube_radius].map((value) =>
      Number(value ?? 0),
    );
    this.within(matrixOf(values), () => {
      if (type === "plane") this.along(point(), normal ? vectorOf(normal) : point(0, 1), () => this.#plane());
      else if (Array.isArray(size)) this.box(vectorOf(size));
      else if (Array.isArray(points))
        this.line(...[...points, ...(values.closed ? points.slice(0, 1) : [])].map(vectorOf));
      else if (typeof length === "number" && type !== "line") this.box(new Vector3().setScalar(length));
      else if (typeof length === "number") this.line(point(-length / 2), point(length / 2));
      else if (height) this.drum(radius, -height / 2, type === "cone" ? 0 : radius, height / 2);
      else if (tube)
        for (const [out, up] of [
          [1, 0],
          [0, 1],
          [-1, 0],
          [0, -1],
        ])
          this.circle(radius + out * tube, up * tube);
      else if (radius)
        this.#round(radius, type === "sphere" ? 1 : type === "hemisphere" ? 0.5 : 0, Number(points ?? 0));
      else this.cross(point());
    });
  }

  #plane(): void {
    for (let at = -PLANE_REACH; at <= PLANE_REACH; at++) {
      this.line(point(at, 0, -PLANE_REACH), point(at, 0, PLANE_REACH));
      this.line(point(-PLANE_REACH, 0, at), point(PLANE_REACH, 0, at));
    }
  }

  /** `dome` is the share of a turn that its meridians make. */
  #round(radius: number, dome: number, nozzles: number): void {
    this.circle(radius);
    for (const turn of [0, Math.PI / 2]) {
      this.within(new Matrix4().makeRotationY(turn).multiply(new Matrix4().makeRotationX(Math.PI / 2)), () =>
        this.circle(radius, 0, dome),
      );
    }
    for (let index = 0; nozzles <= 64 && index < nozzles; index++) {
      this.cross(point(radius).applyAxisAngle(point(0, 1), (2 * Math.PI * index) / nozzles), 0.04);
    }
  }
}
