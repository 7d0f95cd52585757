// A seeded flood of one-shots, bursts, writes, joins and scenes from every role, against a server's memory budget.
import { createScene, effect, expect, metrics, scene } from "./api.js";

const STATUSES = new Set([101, 200, 201, 204, 403, 404, 409, 422, 429, 503, 507]);
const LONG_LIVED = ["fish", "ants", "flag", "hair", "fireworks", "explosion"];

/** An effect of `count` systems with one long-lived particle each. */
export const manySystems = (count) => ({
  systems: Object.fromEntries(
    Array.from({ length: count }, (_, i) => [`s${i}`, { emitters: { e: { life: 600, bursts: { b: { count: 1 } } } } }]),
  ),
});

/** An effect that has all its particles at once, and keeps them. */
export const cloud = (count) => effect({ life: 600, bursts: { all: { count } } });

/** The bytes charged to the budget, by use and as `total`, and the process's `resident` bytes. */
export async function memoryOf(server) {
  const all = await metrics(server);
  const uses = Object.entries(all).flatMap(([name, bytes]) => {
    const use = /^mote_memory_bytes\{use="(\w+)"\}$/.exec(name)?.[1];
    return use ? [[use, bytes]] : [];
  });
  const total = uses.reduce((sum, [, bytes]) => sum + bytes, 0);
  return {
    ...Object.fromEntries(uses),
    total,
    budget: all.mote_memory_budget_bytes,
    resident: all.process_resident_memory_bytes,
  };
}

/** Makes a link to a scene, and returns a function that makes requests below that scene with it. */
export async function linkTo(server, name, role) {
  const { token } = await expect(201, server.request("POST", `/v1/scenes/${name}/links`, { role }));
  const at = (method, path, body) => server.request(method, `/v1/scenes/${name}${path}`, body, { token });
  return Object.assign(at, { token });
}

/**
 * Sends `requests` from six clients at once, sized to the budget. The server needs a token. Returns the most that was
 * charged and resident, the count of each status, and the status of a one-shot that the owner then plays.
 */
export async function flood(server, { seed, requests }) {
  let state = seed;
  const roll = (limit) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return Math.floor((state / 2 ** 32) * limit);
  };
  const pick = (items) => items[roll(items.length)];
  const { budget } = await memoryOf(server);
  const particles = () => 1 + roll(Math.min(budget / 300, 3_900_000));
  const owner = Object.assign(await createScene(server, "stage"), { token: undefined });
  const links = await Promise.all(
    ["view", "trigger", "trigger", "edit", "edit"].map((role) => linkTo(server, "stage", role)),
  );
  const viewers = [];
  let scenes = 0;
  const join = async (name, token) => {
    try {
      const viewer = await server.connect(name, { mode: pick(["seed", "seed", "snapshot"]), ...(token && { token }) });
      viewer.socket.removeAllListeners("message");
      if (roll(2)) viewer.socket.pause();
      if (viewers.push(viewer) > 40) await viewers.shift().close();
      return { status: 101 };
    } catch (error) {
      return { status: error.status };
    }
  };
  const fromLinks = [
    (at) => at("POST", `/effects?preset=${pick(LONG_LIVED)}&duration=${1 + roll(30)}`),
    (at) => at("POST", "/effects", manySystems(1 + roll(256))),
    (at) => at("POST", "/effects", cloud(particles())),
    (at) => at("POST", `/effects/jet/burst?count=${roll(10000)}`),
    (at) => at("PUT", `/effects/e${roll(20)}`, roll(2) ? cloud(particles()) : manySystems(1 + roll(256))),
    (at) => join("stage", at.token),
  ];
  const fromOwner = [
    () => server.request("PUT", `/v1/scenes/s${scenes++}`, { effects: { cloud: cloud(particles()) } }),
    () => server.request("PUT", `/v1/scenes/s${scenes++}`, scene()),
    () => join(`s${roll(scenes)}`),
    () => owner("POST", "/effects", manySystems(1 + roll(64))),
  ];
  const plan = Array.from({ length: requests }, () =>
    roll(3) ? pick(fromLinks).bind(null, pick(links)) : pick(fromOwner),
  );
  const result = { charged: 0, resident: 0, budget, statuses: {} };
  const client = async () => {
    for (let send = plan.pop(); send; send = plan.pop()) {
      const { status, text } = await send();
      if (!STATUSES.has(status)) throw new Error(`a request of the flood got ${status}: ${text}`);
      result.statuses[status] = (result.statuses[status] ?? 0) + 1;
      const { total, resident } = await memoryOf(server);
      result.charged = Math.max(result.charged, total);
      result.resident = Math.max(result.resident, resident);
    }
  };
  await Promise.all(Array.from({ length: 6 }, client));
  const shot = await owner("POST", "/effects", cloud(100));
  const stats = await expect(200, owner("POST", "/step"));
  const played = stats.systems.find((system) => system.effect === shot.body.name)?.particles === 100;
  await Promise.all(viewers.map((viewer) => viewer.close()));
  return { ...result, played, refusal: shot.body.detail };
}
