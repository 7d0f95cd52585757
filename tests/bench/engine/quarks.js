// The fountain in three.quarks, with no renderer.
import { MeshBasicMaterial, Scene } from "three";
import * as quarks from "three.quarks";

const { ConstantValue, IntervalValue, Vector3 } = quarks;
const DRAG = 0.1;
const overLife = (first, last) => [
  [first, 0],
  [last, 1],
];
const fade = new quarks.Gradient(overLife(new Vector3(0.81, 0.91, 1), new Vector3(0.19, 0.44, 1)), overLife(1, 0));

// Its cone points along +Z, so that is up here.
const settings = () => ({
  duration: 1000,
  looping: true,
  worldSpace: true,
  material: new MeshBasicMaterial(),
  shape: new quarks.ConeEmitter({ radius: 0, angle: (15 * Math.PI) / 180 }),
  emissionOverTime: new ConstantValue(50000),
  startSpeed: new IntervalValue(7, 9),
  startLife: new IntervalValue(1.5, 2.5),
  startSize: new ConstantValue(0.03),
  behaviors: [
    new quarks.ApplyForce(new Vector3(0, 0, -1), new ConstantValue(9.81)),
    new quarks.LimitSpeedOverLife(new ConstantValue(0), DRAG / 20),
    new quarks.SizeOverLife(new quarks.PiecewiseBezier([[new quarks.Bezier(1, 4 / 3, 5 / 3, 2), 0]])),
    new quarks.ColorOverLife(fade),
  ],
});

export function quarksFountain() {
  const fountain = new quarks.ParticleSystem(settings());
  // A system outside a scene disposes of itself.
  new Scene().add(fountain.emitter);
  return { step: () => fountain.update(1 / 60), live: () => fountain.particleNum, ticks: 8 };
}
