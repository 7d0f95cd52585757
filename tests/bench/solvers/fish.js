// A shoal in a tank two metres deep, with a rock to steer round and a threat to flee.
export const particles = 10_000;

export function effect(count) {
  const perCubicMeter = 20;
  const depth = 2;
  const width = Math.sqrt(count / perCubicMeter / depth);
  const box = (margin) => ({ type: "box", size: [width + margin, depth + margin, width + margin] });
  const shoal = {
    emitters: { fill: { shape: box(0), bursts: { all: { count } }, spread: 180, life: 3600 } },
    interaction: {
      type: "crowd",
      goals: { home: { type: "seek", radius: width / 2 }, shark: { type: "flee", from: [2, 0, 0] } },
    },
    operators: {
      rock: { type: "collide", shape: { type: "sphere", center: [-2, -1, 0] } },
      tank: { type: "collide", shape: box(0.5) },
    },
  };
  return { systems: { shoal } };
}
