// The wedge of tests/scenes/assets/wedge.obj in each format that Mote reads, written from the formats' specifications.

export const CORNERS = [0, 1].flatMap((z) => [
  [0, 0, z],
  [2, 0, z],
  [0, 1, z],
]);
const FACES = [
  [0, 2, 1],
  [3, 4, 5],
  [0, 1, 4],
  [0, 4, 3],
  [0, 3, 5],
  [0, 5, 2],
  [1, 2, 5],
  [1, 5, 4],
];

const bytes = (Type, values) => Buffer.from(Type.from(values).buffer);
const lines = (rows, prefix = "") => rows.map((row) => `${prefix}${row.join(" ")}\n`).join("");

export const obj = (corners = CORNERS, faces = FACES) =>
  lines(corners, "v ") +
  lines(
    faces.map((face) => face.map((index) => index + 1)),
    "f ",
  );

export const LOOSE_CORNERS = bytes(
  Float32Array,
  FACES.flat().flatMap((index) => CORNERS[index]),
);

/** `rest` replaces parts of the document. */
export function gltf(rest = {}, uri = `data:application/octet-stream;base64,${LOOSE_CORNERS.toString("base64")}`) {
  return JSON.stringify({
    asset: { version: "2.0" },
    scenes: [{ nodes: rest.nodes?.map((_, index) => index) ?? [0] }],
    nodes: [{ mesh: 0 }],
    meshes: [{ primitives: [{ attributes: { POSITION: 0 } }] }],
    accessors: [{ bufferView: 0, componentType: 5126, count: 24, type: "VEC3", min: [0, 0, 0], max: [2, 1, 1] }],
    bufferViews: [{ buffer: 0, byteLength: LOOSE_CORNERS.length }],
    buffers: [{ byteLength: LOOSE_CORNERS.length, uri }],
    ...rest,
  });
}

export function glb() {
  const text = gltf({ buffers: [{ byteLength: LOOSE_CORNERS.length }] });
  const chunk = (type, body) => Buffer.concat([bytes(Uint32Array, [body.length]), Buffer.from(type), body]);
  const json = Buffer.from(text.padEnd(Math.ceil(text.length / 4) * 4));
  const chunks = Buffer.concat([chunk("JSON", json), chunk("BIN\0", LOOSE_CORNERS)]);
  return Buffer.concat([Buffer.from("glTF"), bytes(Uint32Array, [2, 12 + chunks.length]), chunks]);
}

/** A polygon's last index is written as its complement. */
export const fbx = () => `; FBX 7.4.0 project file
FBXHeaderExtension: {
  FBXVersion: 7400
}
Objects: {
  Geometry: 1, "Geometry::", "Mesh" {
    Vertices: *18 { a: ${CORNERS.flat()} }
    PolygonVertexIndex: *24 { a: ${FACES.flatMap(([a, b, c]) => [a, b, ~c])} }
    Layer: 0 { Version: 100 }
  }
  Model: 2, "Model::wedge", "Mesh" { Version: 232 }
}
Connections: {
  C: "OO",2,0
  C: "OO",1,2
}
`;

/** 3DS has +Z up. */
export function studio() {
  const chunk = (id, ...parts) => {
    const body = Buffer.concat(parts);
    return Buffer.concat([bytes(Uint16Array, [id]), bytes(Uint32Array, [6 + body.length]), body]);
  };
  const corners = chunk(
    0x4110,
    bytes(Uint16Array, [6]),
    bytes(
      Float32Array,
      CORNERS.flatMap(([x, y, z]) => [x, -z, y]),
    ),
  );
  const faces = chunk(0x4120, bytes(Uint16Array, [8, ...FACES.flatMap((face) => [...face, 0])]));
  const object = chunk(0x4000, Buffer.from("wedge\0"), chunk(0x4100, corners, faces));
  return chunk(0x4d4d, chunk(2, bytes(Uint32Array, [3])), chunk(0x3d3d, object));
}

export const ply = () => `ply
format ascii 1.0
element vertex 6
property float x
property float y
property float z
element face 8
property list uchar int vertex_indices
end_header
${lines(CORNERS)}${lines(FACES, "3 ")}`;

export function stl() {
  const facet = (face) => [bytes(Float32Array, [0, 0, 0, ...face.flatMap((index) => CORNERS[index])]), Buffer.alloc(2)];
  return Buffer.concat([Buffer.alloc(80), bytes(Uint32Array, [8]), ...FACES.flatMap(facet)]);
}
