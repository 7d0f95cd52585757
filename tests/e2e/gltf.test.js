// glTF as exporters and optimisers write it. Expected values come from its specification.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { effect, expect } from "./support/api.js";
import { mote } from "./support/command.js";
import { picture } from "./support/imports.js";
import { orientedPng } from "./support/oriented.js";
import { killServers, startServer, temporaryFolder } from "./support/server.js";

after(killServers);

const COMPONENT_TYPES = { Uint8Array: 5121, Uint16Array: 5123, Float32Array: 5126 };
const TYPES = { 1: "SCALAR", 2: "VEC2", 3: "VEC3", 4: "VEC4", 16: "MAT4" };
const dataUri = (bytes) => `data:application/octet-stream;base64,${bytes.toString("base64")}`;

/** `describe(accessor)` gives the document. `accessor(rows)` stores a list of elements and gives its index. */
function gltf(describe) {
  const [accessors, bufferViews, buffers] = [[], [], []];
  const accessor = (rows, Type = Float32Array, rest = {}) => {
    const bytes = Buffer.from(Type.from(rows.flat()).buffer);
    const [buffer, byteLength] = [buffers.length, bytes.length];
    buffers.push({ byteLength, uri: dataUri(bytes) });
    bufferViews.push({ buffer, byteLength });
    const type = TYPES[rows[0].length ?? 1];
    return (
      accessors.push({
        bufferView: buffer,
        componentType: COMPONENT_TYPES[Type.name],
        count: rows.length,
        type,
        ...rest,
      }) - 1
    );
  };
  const parts = { asset: { version: "2.0" }, scene: 0, scenes: [{ nodes: [0] }], nodes: [{ mesh: 0 }] };
  return JSON.stringify({ ...parts, ...describe(accessor), accessors, bufferViews, buffers });
}

/** Births from a model whose longest side is 1. */
function birthsFrom(file, from, count) {
  const folder = temporaryFolder();
  writeFileSync(join(folder, "model"), file);
  const model = createHash("sha256").update(file).digest("hex");
  const shape = { type: "model", model, length: 1, from, colors: true };
  const source = { shape, direction: "outward", speed: 0.001, bursts: { all: { count } } };
  const args = ["simulate", "-", "--assets", folder, "--ticks", "1", "--dump", "csv"];
  const { status, stdout, stderr } = mote(args, { input: JSON.stringify(effect(source)) });
  assert.equal(status, 0, stderr);
  const rows = stdout.trim().split(/\r?\n/).slice(1);
  return rows
    .map((row) => row.split(",").map(Number))
    .map((row) => ({ at: row.slice(3, 6), normal: row.slice(6, 9).map((v) => v * 1000), color: row.slice(12, 15) }));
}

/** As Mote centres and scales a model. */
function fitted(points) {
  const [low, high] = [Math.min, Math.max].map((pick) => [0, 1, 2].map((i) => pick(...points.map((at) => at[i]))));
  const side = Math.max(...high.map((value, i) => value - low[i]));
  return points.map((at) => at.map((value, i) => (value - (low[i] + high[i]) / 2) / side));
}

const isNear = (a, b, tolerance = 0.01) => a.every((value, i) => Math.abs(value - b[i]) < tolerance);

/** The model's vertices are `points` and no others. `colors` and `normals` go with them. */
function assertModel(file, points, { colors, normals, label = "" } = {}) {
  const [vertices, places] = [birthsFrom(file, "vertices", 200), fitted(points)];
  const met = new Set();
  for (const { at, color, normal } of vertices) {
    const index = places.findIndex((place) => isNear(place, at));
    assert.ok(index >= 0, `${label}: a stray vertex at ${at}`);
    assert.ok(!colors || isNear(color, colors[index]), `${label}: vertex ${index} has the colour ${color}`);
    assert.ok(!normals || isNear(normal, normals[index], 0.05), `${label}: vertex ${index} has the normal ${normal}`);
    met.add(index);
  }
  assert.equal(met.size, points.length, label);
}

const QUAD = [
  [0, 0, 0],
  [2, 0, 0],
  [0, 1, 0],
  [2, 1, 0],
];
const QUAD_INDICES = [0, 1, 2, 2, 1, 3];
const each = (value) => QUAD.map(() => value);
const QUARTER_TURN_ABOUT_X = [Math.SQRT1_2, 0, 0, Math.SQRT1_2];

const quad = (accessor, attributes = {}, rest = {}) => ({
  attributes: { POSITION: accessor(QUAD, Float32Array, { min: [0, 0, 0], max: [2, 1, 0] }), ...attributes },
  indices: accessor(QUAD_INDICES, Uint16Array),
  ...rest,
});

/** Red and green above blue and white. */
const [RED, GREEN, BLUE, WHITE] = [
  [1, 0, 0],
  [0, 1, 0],
  [0, 0, 1],
  [1, 1, 1],
];
const TEXELS = [RED, GREEN, BLUE, WHITE].flatMap((color) => [...color, 1].map((share) => share * 255));
const UVS = [
  [0, 1],
  [1, 1],
  [0, 0],
  [1, 0],
];
const AS_MAPPED = [BLUE, WHITE, RED, GREEN];

function textured({ use = {}, sampler = {}, uvs = UVS, image = picture(2, TEXELS), rest = () => ({}) } = {}) {
  return gltf((accessor) => {
    const attributes = {
      NORMAL: accessor(each([0, 0, 1])),
      TEXCOORD_0: accessor(uvs),
      TEXCOORD_1: accessor(each([0.75, 0.25])),
    };
    return {
      meshes: [{ primitives: [quad(accessor, attributes, { material: 0 })] }],
      materials: [{ pbrMetallicRoughness: { baseColorTexture: { index: 0, ...use } } }],
      textures: [{ source: 0, sampler: 0 }],
      samplers: [sampler],
      images: [{ bufferView: accessor([...image], Uint8Array), mimeType: "image/png" }],
      ...rest(accessor),
    };
  });
}

/** The right edge follows a joint that has moved up by 1 since it was bound, and one corner follows it by half. */
const SKINNED = gltf((accessor) => {
  const moved = (x) => [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, x, 0, 0, 1];
  const JOINTS_0 = accessor(each([0, 1, 0, 0]), Uint8Array);
  const WEIGHTS_0 = accessor([
    [1, 0, 0, 0],
    [0.5, 0.5, 0, 0],
    [1, 0, 0, 0],
    [0, 1, 0, 0],
  ]);
  return {
    meshes: [{ primitives: [quad(accessor, { NORMAL: accessor(each([0, 0, 1])), JOINTS_0, WEIGHTS_0 })] }],
    skins: [{ joints: [1, 2], inverseBindMatrices: accessor([moved(0), moved(-2)]) }],
    scenes: [{ nodes: [0, 1] }],
    nodes: [
      { mesh: 0, skin: 0, scale: [1, 5, 1], rotation: [0, 1, 0, 0] },
      { children: [2], rotation: QUARTER_TURN_ABOUT_X },
      { translation: [2, 1, 0] },
    ],
  };
});
const POSED = [
  [0, 0, 0],
  [2, 0, 0.5],
  [0, 0, 1],
  [2, 0, 2],
];

function converted(file, program, ...flags) {
  const [input, output] = ["in.gltf", "out.glb"].map((name) => join(temporaryFolder(), name));
  writeFileSync(input, file);
  execFileSync(program, ["-i", input, "-o", output, ...flags], { encoding: "utf8" });
  return readFileSync(output);
}

test("a skin poses its mesh, whatever the mesh's node says", () => {
  assertModel(SKINNED, POSED, { normals: each([0, -1, 0]) });
});

test("what gltfpack and Draco make of a model is the same model", () => {
  const ways = [[], ["-c"], ["-cc"], ["-vpn"], ["-noq", "-cc"], ["-cf"]].map((flags) => ["gltfpack", ...flags]);
  for (const way of [...ways, ["draco_transcoder"]]) {
    const label = way.join(" ");
    assertModel(converted(textured(), ...way), QUAD, { colors: AS_MAPPED, normals: each([0, 0, 1]), label });
    assertModel(converted(SKINNED, ...way), POSED, { label: `skinned, ${label}` });
  }
});

test("instances are each placed", () => {
  const nodes = [{ mesh: 0 }, { mesh: 0, translation: [0, 3, 0], rotation: QUARTER_TURN_ABOUT_X, scale: [2, 2, 2] }];
  const file = textured({ rest: () => ({ nodes, scenes: [{ nodes: [0, 1] }] }) });
  const points = [...QUAD, ...QUAD.map(([x, y]) => [2 * x, 3, 2 * y])];
  for (const flags of [["-mi"], ["-mi", "-cc"]]) {
    const packed = converted(file, "gltfpack", ...flags);
    assert.ok(packed.includes("EXT_mesh_gpu_instancing"));
    assertModel(packed, points, { colors: [...AS_MAPPED, ...AS_MAPPED], label: flags.join(" ") });
  }
});

test("sparse accessors, morph weights, strips, fans and vertex colours", () => {
  const lifted = [...QUAD.slice(0, 3), [2, 1, 1]];
  const sparse = (accessor, value) => ({
    count: 1,
    indices: { bufferView: accessor([3], Uint8Array), componentType: 5121 },
    values: { bufferView: accessor([value]) },
  });
  const of = (describe, mesh) => gltf((accessor) => ({ meshes: [{ primitives: [describe(accessor)], ...mesh }] }));
  const replaced = (accessor) => ({ POSITION: accessor(QUAD, Float32Array, { sparse: sparse(accessor, lifted[3]) }) });
  assertModel(
    of((accessor) => quad(accessor, replaced(accessor))),
    lifted,
  );
  const target = (accessor) => ({
    POSITION: accessor(QUAD, Float32Array, { bufferView: undefined, sparse: sparse(accessor, [0, 0, 4]) }),
  });
  assertModel(
    of((accessor) => quad(accessor, {}, { targets: [target(accessor)] }), { weights: [0.25] }),
    lifted,
  );
  for (const [mode, order] of [
    [5, [0, 1, 2, 3]],
    [6, [0, 1, 3, 2]],
  ]) {
    const file = of((accessor) => quad(accessor, {}, { mode, indices: accessor(order, Uint8Array) }));
    assertModel(file, QUAD, { normals: each([0, 0, 1]), label: `mode ${mode}` });
  }
  // 55 of 255 in linear light is one half as it looks.
  const COLOR_0 = (accessor) => accessor(each([255, 55, 0, 255]), Uint8Array, { normalized: true });
  const colored = of((accessor) => quad(accessor, { COLOR_0: COLOR_0(accessor) }));
  for (const file of [colored, converted(colored, "gltfpack", "-cc"), converted(colored, "draco_transcoder")]) {
    assertModel(file, QUAD, { colors: each([1, 0.5, 0]) });
  }
});

test("a texture follows its UV set, transform and sampler, and not its EXIF orientation", () => {
  const moved = (transform) => ({ extensions: { KHR_texture_transform: transform } });
  const beyond = each([1.25, 1.75]);
  const cases = [
    [{}, AS_MAPPED],
    [{ use: { texCoord: 1 } }, each(GREEN)],
    [{ use: moved({ texCoord: 1, offset: [0, 0.5] }) }, each(WHITE)],
    [{ use: moved({ scale: [0.4, 0.4], offset: [0.05, 0.55] }) }, each(BLUE)],
    // The extension's own example of a turn: u runs up the image from its lower left, and v runs right.
    [{ use: moved({ offset: [0, 1], rotation: Math.PI / 2 }) }, [WHITE, GREEN, BLUE, RED]],
    [{ uvs: UVS.map(([u, v]) => [u + 2, v - 1]) }, AS_MAPPED],
    [{ uvs: beyond }, each(BLUE)],
    [{ uvs: beyond, sampler: { wrapS: 33071, wrapT: 33071 } }, each(WHITE)],
    [{ uvs: beyond, sampler: { wrapS: 33648, wrapT: 33648 } }, each(GREEN)],
    [{ image: orientedPng(6, { width: 2, height: 2, data: TEXELS }) }, AS_MAPPED],
  ];
  for (const [index, [options, colors]] of cases.entries()) {
    assertModel(textured(options), QUAD, { colors, label: `case ${index}` });
  }
});

test("a coarse mesh keeps its texture's detail, packed or not", () => {
  // A red frame round a blue square, with a green patch in that.
  const colorAt = (u, v) =>
    Math.max(Math.abs(u - 0.5), Math.abs(v - 0.5)) > 0.375 ? RED : u > 0.6 && v < 0.4 ? GREEN : BLUE;
  const texels = Array.from({ length: 80 * 80 }, (_, i) => [
    ...colorAt(((i % 80) + 0.5) / 80, (Math.floor(i / 80) + 0.5) / 80),
    1,
  ]);
  const file = textured({
    image: picture(
      80,
      texels.flat().map((share) => share * 255),
    ),
  });
  for (const model of [file, converted(file, "gltfpack", "-c")]) {
    const births = birthsFrom(model, "surface", 2000);
    const right = births.filter(({ at: [x, y], color }) => isNear(color, colorAt(0.5 + x, 0.5 - 2 * y), 0.25));
    assert.ok(right.length > 0.95 * births.length, `${right.length} of ${births.length}`);
  }
});

test("an unknown required extension is refused by name, and damage by its place", async () => {
  const server = await startServer();
  const upload = (file) => server.request("POST", "/v1/assets", file);
  const having = (parts) => textured({ rest: () => parts });
  await expect(201, upload(having({ extensionsUsed: ["ACME_wobble"], extensionsRequired: ["KHR_materials_unlit"] })));
  const packed = converted(textured(), "gltfpack", "-c");
  const garbled = (file) => Buffer.from(file).fill(0xff, 28 + file.readUInt32LE(12));
  const cases = [
    [/ACME_wobble/, having({ extensionsRequired: ["KHR_mesh_quantization", "ACME_wobble"] })],
    [/\/meshes\/7/, having({ nodes: [{ mesh: 7 }] })],
    [/\/nodes\/0 is its own ancestor/, having({ nodes: [{ children: [0] }] })],
    [/\/accessors\/\d runs past/, textured().replaceAll('"count":4', '"count":5')],
    [/meshopt/, garbled(packed)],
    [/Draco/, garbled(converted(textured(), "draco_transcoder"))],
    [/cut short/, packed.subarray(0, -8)],
  ];
  for (const [cause, file] of cases) assert.match((await expect(422, upload(file))).detail, cause);
  await server.stop();
});
