// A light scene, heavy ones to put beside it, and a viewer that times the light one's ticks.
import { readFileSync } from "node:fs";
import { effect as liquid } from "../../bench/solvers/liquid.js";
import { until } from "./server.js";
import { FRAME, framesOf } from "./stream.js";

const TICKS_A_CONFIRMATION = 3;

export const flame = {
  effects: { flame: JSON.parse(readFileSync(new URL("../../../presets/effects/flame.json", import.meta.url), "utf8")) },
};

export const prewarmingLiquid = (count, prewarm) => ({ seed: 17, effects: { tank: { ...liquid(count), prewarm } } });

/**
 * A seed viewer. `lateness` has an entry for each tick confirmed since it joined: the milliseconds from when that
 * confirmation was due until it came. It keeps to the first clock, so time that the scene gives up counts as late.
 */
export async function followTicks(server, scene) {
  const client = await server.connect(scene);
  const lateness = [];
  let clock;
  let confirmed;
  function receive(message) {
    const now = performance.timeOrigin + performance.now();
    for (const { type, payload, tick } of framesOf(message)) {
      if (type === FRAME.CLOCK) clock ??= { tick, milliseconds: 1000 * payload.readDoubleLE(payload.length - 16) };
      if (type !== FRAME.CONFIRM) continue;
      for (confirmed ??= tick; confirmed < tick; confirmed++) {
        const dueTick = Math.ceil((confirmed + 1) / TICKS_A_CONFIRMATION) * TICKS_A_CONFIRMATION;
        lateness.push(now - clock.milliseconds - ((dueTick - clock.tick) * 1000) / 60);
      }
    }
  }
  client.frames.forEach(receive);
  client.socket.on("message", (message, binary) => binary && receive(message));
  await until(() => lateness.length > 0);
  return { lateness, close: client.close };
}
