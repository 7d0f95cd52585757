// A real server that is refused each allocation and each database write in turn, and whose clocks jump.
import assert from "node:assert/strict";
import { cpSync } from "node:fs";
import { Agent, request } from "node:http";
import { after, test } from "node:test";
import { isDeepStrictEqual } from "node:util";
import { createScene, effect, expect, metrics, png, RATE, scene } from "./support/api.js";
import { startUnluckyServer } from "./support/mishaps.js";
import { killServers, startServer, temporaryFolder, until } from "./support/server.js";
import { FRAME, received, watch } from "./support/stream.js";

after(killServers);

const S = "/v1/scenes/s";
const BEFORE = scene();
const AFTER = { effects: { ...BEFORE.effects, more: effect() } };
const ARGS = ["--quiet", "--threads", "1", "--sleep-after", "86400", "--max-rate", "1000000"];

/** Much lighter than fetch. A dropped connection has the status 0. */
function caller(server) {
  const agent = new Agent({ keepAlive: true });
  return (method, path, body) =>
    new Promise((done) => {
      const sent = request(server.url + path, { method, agent }, (reply) => {
        let text = "";
        reply.on("data", (chunk) => (text += chunk));
        reply.on("end", () => done({ status: reply.statusCode, text, body: /^[{[]/.test(text) && JSON.parse(text) }));
      });
      sent.on("error", () => done({ status: 0, text: "" }));
      sent.end(body instanceof Uint8Array ? body : JSON.stringify(body));
    });
}

/** Each gives the request, a way to undo it, and the effects that the scene has before and after. */
const WRITES = {
  "adding an effect": {
    make: ["PUT", `${S}/effects/more`, effect()],
    undo: ["DELETE", `${S}/effects/more`],
    documents: [BEFORE, AFTER],
  },
  "creating a scene": { make: ["PUT", S, BEFORE], undo: ["DELETE", S], documents: [undefined, BEFORE] },
  "deleting a scene": { make: ["DELETE", S], undo: ["PUT", S, BEFORE], documents: [BEFORE, undefined] },
};

/** The scene's document, once the running world has been seen to agree with it. */
async function settledDocument(server, call) {
  const stored = await call("GET", S);
  if (stored.status === 404) return undefined;
  // A world that ran out of memory starts again a second later.
  const stats = await until(async () => {
    const reply = await call("GET", `${S}/stats`);
    if (reply.status === 200) return reply.body;
    server.mishaps.steadyShift += 1;
  });
  assert.deepEqual(
    stats.systems.map((system) => system.effect),
    Object.keys(stored.body.effects),
  );
  return stored.body;
}

/** Calls `attempt` with the first call of `kind` refused, then the second, until one needs no more than it gets. */
async function refuseEach(server, kind, attempt, check) {
  for (let turn = 1; ; turn++) {
    server.mishaps[kind] = turn;
    const reply = await attempt();
    const spared = server.mishaps[kind] > 0;
    server.mishaps[kind] = 0;
    assert.equal(server.process.exitCode ?? server.process.signalCode, null, `call ${turn} was refused`);
    const done = reply.status >= 200 && reply.status < 300;
    if (reply.status && !done) {
      assert.ok(reply.status >= 500, `${turn}: ${reply.status} ${reply.text}`);
      if (reply.text)
        assert.match(reply.body.detail ?? "", /memory|stored|could not|too many/, `${turn}: ${reply.text}`);
    }
    await check(reply, done, turn);
    if (spared) return assert.ok(done && turn > 2, `${turn}: ${reply.text}`);
  }
}

for (const kind of ["allocations", "writes"]) {
  for (const [what, { make, undo, documents }] of Object.entries(WRITES)) {
    test(`${what} happens whole or not at all, whichever of its ${kind} is refused`, async () => {
      const server = await startUnluckyServer({ args: ARGS });
      const call = caller(server);
      await call("PUT", S, BEFORE);
      if (!documents[0]) await call(...undo);
      const copyOfDisk = async () => {
        const copy = temporaryFolder();
        cpSync(server.data, copy, { recursive: true });
        const second = await startServer({ data: copy });
        const { status, body } = await second.request("GET", S);
        await second.stop("SIGKILL");
        return status === 404 ? undefined : body;
      };
      await refuseEach(
        server,
        kind,
        () => call(...make),
        async (reply, done, turn) => {
          const document = await settledDocument(server, call);
          const applied = isDeepStrictEqual(document, documents[1]);
          assert.deepEqual(document, documents[Number(applied)], `${turn}: ${reply.text}`);
          if (reply.status) assert.equal(applied, done, `${turn}: ${reply.status} ${reply.text}`);
          // What a crash now would leave. SQLite's own allocations are among those refused.
          if (kind === "writes" || (!done && /stored/.test(reply.text) && turn % 16 === 0))
            assert.deepEqual(await copyOfDisk(), document, `${turn}: ${reply.text}`);
          if (applied) assert.ok((await call(...undo)).status < 300);
        },
      );
      await server.stop();
    });
  }

  test(`a link or an upload is kept just when it is acknowledged, whichever of its ${kind} is refused`, async () => {
    const server = await startUnluckyServer({ args: ARGS });
    const call = caller(server);
    await call("PUT", S, BEFORE);
    await call("POST", `${S}/pause`);
    for (const [path, body, list, key] of [
      [`${S}/links`, { role: "edit" }, "links", "id"],
      ["/v1/assets", png(7), "assets", "hash"],
    ]) {
      await refuseEach(
        server,
        kind,
        () => call("POST", path, body),
        async (reply, done, turn) => {
          const kept = (await call("GET", path)).body[list];
          if (reply.status) assert.equal(kept.length, Number(done), `${turn}: ${reply.status} ${reply.text}`);
          for (const each of kept) assert.ok((await call("DELETE", `${path}/${each[key]}`)).status < 300);
        },
      );
    }
    await server.stop();
  });
}

test("an answer is whole or an error, whichever allocation is refused", async () => {
  const server = await startUnluckyServer({ args: ARGS });
  const call = caller(server);
  await call("PUT", S, BEFORE);
  await call("POST", `${S}/pause`);
  const shape = (text) => text.replace(/"[\da-f]{16}"|[\d.]+(e-?\d+)?/g, "0");
  for (const path of [`${S}/stats`, "/v1/scenes", `${S}/effects/jet/systems`, "/healthz"]) {
    const whole = await call("GET", path);
    await refuseEach(
      server,
      "allocations",
      () => call("GET", path),
      async (reply, done) => {
        if (done) assert.equal(shape(reply.text), shape(whole.text));
        await settledDocument(server, call);
      },
    );
  }
  await server.stop();
});

test("a viewer's request is answered or its socket closes, whichever allocation is refused, and the server stops", {
  timeout: 90_000,
}, async () => {
  const server = await startUnluckyServer({ args: ARGS });
  const call = caller(server);
  await call("PUT", S, BEFORE);
  await call("POST", `${S}/pause`);
  const lost = () => ({ status: 0, text: "" });
  const joinAndRead = async () => {
    const viewer = await server.connect("s").catch(() => undefined);
    const reply = await (viewer?.request("GET", S + RATE).catch(lost) ?? lost());
    await viewer?.close();
    return { text: "", ...reply };
  };
  await refuseEach(server, "allocations", joinAndRead, async (reply, done, turn) => {
    if (done) assert.equal(reply.body, 60, `${turn}`);
    await settledDocument(server, call);
  });
  await server.stop();
});

test("a jump of either clock, or a suspension, neither stops a scene nor races it", async () => {
  const server = await startUnluckyServer({ args: ["--threads", "1"] });
  const call = caller(server);
  await call("PUT", S, BEFORE);
  const viewer = await server.connect("s");
  // Idle connections time out across a jump.
  const tick = () => until(async () => (await call("GET", `${S}/stats`)).body?.tick);
  const jumps = [
    () => (server.mishaps.wallShift = 10 * 365 * 86400),
    () => (server.mishaps.wallShift = -10 * 365 * 86400),
    // Past where 32 bits of milliseconds wrap.
    () => (server.mishaps.steadyShift = 50 * 86400),
    async () => {
      server.process.kill("SIGSTOP");
      server.mishaps.steadyShift += 3600;
      server.process.kill("SIGCONT");
    },
  ];
  for (const [turn, jump] of jumps.entries()) {
    const [began, before] = [performance.now(), await tick()];
    await jump();
    const later = await until(async () => (await tick()) > before + 5 && tick());
    assert.ok(later - before <= (performance.now() - began) * 0.06 + 20, `jump ${turn}: ${before} to ${later}`);
    await expect(200, viewer.request("PUT", S + RATE, 70 + turn));
    await until(() => received(viewer, FRAME.EDIT).length === turn + 1);
  }
  assert.equal(received(viewer, FRAME.HELLO).length, 1);
  await server.stop();
});

test("a scene that has run for more than 2^32 ticks streams as any other", async () => {
  const server = await startUnluckyServer({ args: ["--sleep-after", "0.1"] });
  const at = await createScene(server, "s", scene({ rate: 200 }));
  await until(async () => (await metrics(server)).mote_scenes_awake === 0);
  // It wakes shortly before the 32nd bit.
  server.mishaps.steadyShift = Math.floor(2 ** 32 / 60) - 2;
  const watchAcross = (mode) =>
    until(async () => {
      const { code, stderr, report } = await watch(`${server.url}/s/s`, ["--seconds", 3, "--mode", mode]);
      assert.equal(code, 0, stderr);
      assert.equal(report.hash_mismatches, 0);
      return report.tick > 2 ** 32 && report;
    });
  const [seed, snapshot] = await Promise.all(["seed", "snapshot"].map(watchAcross));
  assert.ok(seed.hash_checks > 0);
  for (const { particles } of [seed, snapshot]) assert.ok(Math.abs(particles - 200) < 15, `${particles} particles`);
  await expect(200, at("PUT", RATE, "5"));
  await server.stop();
});
