// Sheets of 128 × 128 points, hung by their top edges in a gusty wind.
export const particles = 128 * 128;

export function effect(count) {
  const top = { from: [0, 1, 0], to: [1, 1, 0] };
  const sheets = {
    interaction: { type: "cloth", width: 8, height: 8, columns: 128, rows: 128, strength: 1e6, pins: { top } },
    emitters: { line: { bursts: { all: { count: count / particles } }, speed: 0, life: 3600 } },
    operators: {
      gravity: { type: "force", acceleration: [0, -9.81, 0] },
      wind: { type: "wind", velocity: [1, 0, 2], gust: 0.5, veer: 0.5 },
      floor: { type: "collide", shape: { type: "plane", center: [0, -5, 0] }, friction: 0.5 },
    },
  };
  return { systems: { sheets } };
}
