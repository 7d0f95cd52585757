// Water half a metre deep, driven round a tank by turbulence so that it never comes to rest.
export const particles = 10_000;

export function effect(count) {
  const spacing = 0.05;
  const depth = 0.5;
  const width = Math.sqrt((count * spacing ** 3) / depth);
  const box = (height) => ({ type: "box", size: [width, height, width], center: [0, height / 2, 0] });
  const water = {
    interaction: { type: "liquid", spacing },
    emitters: { fill: { shape: box(depth), bursts: { all: { count } }, speed: 0, life: 3600 } },
    operators: {
      gravity: { type: "force", acceleration: [0, -9.81, 0] },
      stir: { type: "turbulence", strength: 4, wavelength: 1 },
      tank: { type: "collide", shape: box(3), friction: 0.1 },
    },
  };
  return { systems: { water } };
}
