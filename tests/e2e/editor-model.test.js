// The editor's document model against a real server, with no browser.
import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { joinAsEditor, model } from "./support/editor-model.js";
import { startServer, until } from "./support/server.js";

const SYSTEM = ["effects", "e", "systems", "s"];
const EMITTER = [...SYSTEM, "emitters", "m"];
const SCENE = { effects: { e: { systems: { s: { emitters: { m: { rate: 5, speed: 2 } } } } } } };
let server;
let schema;
before(async () => {
  server = await startServer();
  schema = new model.Schema((await server.request("GET", "/v1/schema.json")).body);
});
after(() => server.stop());

async function editorsOf(scene, count) {
  await server.request("PUT", `/v1/scenes/${scene}`, SCENE);
  const editors = await Promise.all(Array.from({ length: count }, () => joinAsEditor(server, scene, schema)));
  return [async () => (await server.request("GET", `/v1/scenes/${scene}`)).body, ...editors];
}

test("every field of every type in the schema has a control of its own kind, but for a cue's body", () => {
  const [seen, kinds, asText] = [new Set(), new Set(), []];
  const visit = (field, name) => {
    kinds.add(field.kind);
    if (field.kind === "json") asText.push(name);
    if (field.item) visit(field.item, name);
    for (const [type, definition] of field.types ?? (field.definition ? [[undefined, field.definition]] : [])) {
      if (seen.has(definition)) continue;
      seen.add(definition);
      for (const [key, member] of schema.membersOf(field, { type })) visit(member, `${definition}.${key}`);
    }
  };
  visit(schema.root, "scene");
  assert.deepEqual(asText, ["cue.body"]);
  assert.equal(kinds.size, 17);
  const { kind, unit, min, max } = schema.at(SCENE, [...EMITTER, "spread"]).field;
  assert.deepEqual([kind, unit, min, max], ["number", "°", 0, 180]);
});

test("three editors who edit, undo and redo at random all end with the server's document", async () => {
  const [read, ...editors] = await editorsOf("random", 3);
  let seed = 7;
  const below = (limit) => {
    seed = (seed * 48271) % 2147483647;
    return seed % limit;
  };
  const moves = [
    (n) => [{ path: ["effects", "e", "position", String(n % 3)], value: n / 10 }],
    (n) => [{ path: [...EMITTER, "speed", n % 2 ? "mean" : "var"], value: n }],
    (n) => [{ path: [...EMITTER, "spread"], value: n * 30 }],
    () => [{ path: [...EMITTER, "spread"] }],
    (n) => [{ path: [...SYSTEM, "operators", "constructor"], value: n % 2 ? { type: "drag" } : undefined }],
    (n) => [{ path: [...SYSTEM, "operators", "constructor", "rate"], value: n }],
    (n) => [
      { path: [...SYSTEM, "look", "light", "intensity"], value: n },
      { path: ["effects", "e", "rotation", "1"], value: n },
    ],
  ];
  const work = async ({ history }) => {
    for (let turn = 0; turn < 30; turn++) {
      const choice = below(moves.length + 2);
      await (moves[choice]
        ? history.edit("edit", moves[choice](below(10)))
        : choice % 2
          ? history.undo()
          : history.redo());
    }
  };
  await Promise.all(editors.map(work));
  const wanted = await read();
  assert.notDeepEqual(wanted.effects, SCENE.effects);
  await until(() => editors.every(({ store }) => model.equal(store.document, wanted)));
});

test("undoing everything leaves the scene as it was, but keeps a new thing that another has worked on", async () => {
  const [read, { history }, other] = await editorsOf("undo", 2);
  const first = await read();
  const added = { path: ["effects", "new"], value: SCENE.effects.e };
  await history.edit("add", [added]);
  await history.edit("move", [{ path: ["effects", "new", "position", "1"], value: 0.1 }]);
  await history.edit("vary", [
    { path: ["effects", "new", "systems", "s", "emitters", "m", "life", "var"], value: 0.5 },
  ]);
  assert.ok(await history.edit("refused", [{ path: [...EMITTER, "spread"], value: 999 }]));
  await history.edit("typed", [{ path: [...EMITTER, "Rate"], value: "9" }], { unchecked: true });
  for (const label of ["typed", "vary", "move", "add"])
    assert.deepEqual(await history.undo(), { label, skipped: [], problem: undefined });
  assert.deepEqual(await read(), first);

  await history.redo();
  await until(() => other.store.document.effects.new);
  await other.history.edit("theirs", [{ path: ["effects", "new", "scale"], value: 3 }]);
  await history.edit("in turn", [{ path: ["seed"], value: 1 }]);
  await history.undo();
  assert.deepEqual(await history.undo(), { label: "add", skipped: [added.path] });
  assert.equal((await read()).effects.new.scale, 3);
});

test("text that the server would refuse is refused at its place", () => {
  for (const [text, offset, message] of [
    ['{"a": 1, "a": 2}', 9, "“a” is given twice"],
    ['{"a": 1,}', 8, "property name expected"],
    ["[1e999]", 1, "this is too large"],
    ["", 0, "value expected"],
    ["[".repeat(99999), 0, "this is nested more than 32 deep"],
  ]) {
    assert.throws(() => model.parse(text), { offset, message });
  }
});

test("a patch leaves exactly the value meant, whatever form a random quantity had", async () => {
  const [read] = await editorsOf("patches", 0);
  const url = `/v1/scenes/patches/${EMITTER.join("/")}`;
  const forms = [undefined, 8, { var: 1 }, { mean: 3 }, { mean: 3, var: 2 }, {}];
  const stored = async (speed) => {
    assert.equal((await server.request("PUT", url, { rate: 5, speed })).status, 200);
    return model.getIn(await read(), EMITTER);
  };
  for (const from of forms) {
    for (const to of forms) {
      const [wanted, before] = [await stored(to), await stored(from)];
      const patch = model.patchOf(before, JSON.parse(JSON.stringify({ rate: 5, speed: to })));
      assert.equal((await server.request("PATCH", url, patch)).status, 200);
      assert.deepEqual(model.getIn(await read(), EMITTER), wanted, JSON.stringify([from, to]));
    }
  }
});

const DROPS = ["effects", "jet", "systems", "drops"];
const PROGRAMMED = {
  params: { power: { value: 1 }, wind: { type: "vector" }, who: { type: "text", value: "=power" } },
  effects: {
    jet: {
      params: { power: { value: 0.5 }, x: { value: 0 } },
      position: ["=x + wind.x", 0, 0],
      systems: {
        drops: {
          attributes: { home: "=position" },
          emitters: {
            nozzle: {
              rate: "=power * 10 // power",
              speed: { mean: "=power", var: 1 },
              shape: { type: "text", text: { template: "{who} {{who}}" } },
            },
          },
          operators: { pull: { type: "formula", acceleration: "=home - position", set: { home: "=home * 0.9" } } },
        },
      },
    },
    child: { parent: "jet", scale: "=1 + power", systems: {} },
    other: { scale: "=1 + power", systems: {} },
  },
  cues: {
    put: { at: 9, method: "PUT", path: "/effects/jet/params/power?over=1", body: 1 },
    patch: { at: 9, method: "PATCH", path: "/effects/jet", body: { params: { power: 0 } } },
  },
};

test("a field is offered just the names that the server's compiler takes there", async () => {
  await server.request("PUT", "/v1/scenes/words", PROGRAMMED);
  const language = (await server.request("GET", "/v1/formulas.json")).body;
  const known = [...language.names.map(({ name }) => name), "random", "power", "wind", "who", "home"];
  const revision = async () => (await server.request("GET", "/v1/scenes/words")).headers.get("etag");
  const before = await revision();
  for (const [field, pattern] of [
    ["emitters/nozzle/rate", "=min(length(NAME), 1)"],
    ["emitters/nozzle/speed/mean", "=length(NAME)"],
    ["emitters/nozzle/speed/var", "=length(NAME)"],
    ["attributes/home", "=vec3(length(NAME))"],
    ["operators/pull/acceleration", "=vec3(length(NAME))"],
  ]) {
    const path = [...DROPS, ...field.split("/")];
    const offered = model.wordsFor(language, PROGRAMMED, path, schema.at(PROGRAMMED, path).field.stage);
    for (const name of known) {
      const formula = JSON.stringify(pattern.replace("NAME", name === "random" ? "random()" : name));
      const { status } = await server.request("PUT", `/v1/scenes/words/${path.join("/")}?dry_run`, formula);
      assert.equal(status, offered.some((word) => word.name === name) ? 204 : 422, `${name} in ${field}`);
    }
  }
  assert.equal(await revision(), before);
});

test("a rename reaches all that reads or sets the name and nothing else, and is undone whole", async () => {
  const [read, { store, history }] = await editorsOf("renames", 1);
  await history.edit("Open", [{ path: [], value: PROGRAMMED }], { unchecked: true });
  const original = await read();
  const renaming = (path, to) => model.renaming(schema, store.document, path, to);
  assert.throws(() => renaming(["effects", "jet", "params", "power"], "wind"), /already means/);
  assert.throws(() => renaming(["params", "wind"], "x"), /already means/);
  for (const [path, to] of [
    [["effects", "jet", "params", "power"], "force"],
    [["effects", "jet", "params", "x"], "shift"],
    [["params", "who"], "guest"],
    [[...DROPS, "attributes", "home"], "nest"],
  ])
    assert.equal(await history.edit("Rename", renaming(path, to)), undefined, to);
  const { params, effects, cues } = await read();
  const { emitters, operators } = effects.jet.systems.drops;
  assert.deepEqual(
    [
      emitters.nozzle.rate,
      emitters.nozzle.speed.mean,
      effects.jet.position[0],
      effects.child.scale,
      effects.other.scale,
    ],
    ["=force * 10 // power", "=force", "=shift + wind.x", "=1 + force", "=1 + power"],
  );
  assert.deepEqual([params.guest.value, emitters.nozzle.shape.text], ["=power", { template: "{guest} {{who}}" }]);
  assert.deepEqual([operators.pull.acceleration, operators.pull.set], ["=nest - position", { nest: "=nest * 0.9" }]);
  assert.deepEqual([cues.put.path, cues.patch.body], ["/effects/jet/params/force?over=1", { params: { force: 0 } }]);
  for (let count = 0; count < 4; count++) assert.equal((await history.undo()).problem, undefined);
  assert.deepEqual(await read(), original);
});
