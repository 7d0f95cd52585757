// Reads a mote_drawn_mesh (picture/picture.h) from a texture. Lengths are in the model's longest side.
uniform highp usampler2D uMesh;

const float MESH_UNIT = 32000.0;

struct Piece {
    int first, count;
    vec3 down;
};

struct Vertex {
    vec3 position, normal, color, swing;
    float phase;
};

uvec4 meshTexel(int index) { return texelFetch(uMesh, ivec2(index & 1023, index >> 10), 0); }
vec3 placeIn(uvec2 words) { return vec3(ivec3(words.x << 16, words.x, words.y << 16) >> 16) / MESH_UNIT; }

Piece readPiece(int index) {
    uvec4 texel = meshTexel(index);
    return Piece(int(texel.x), int(texel.y), placeIn(texel.zw));
}

Vertex readVertex(int index) {
    uvec4 texel = meshTexel(index);
    return Vertex(placeIn(texel.xy), vec3(ivec3(texel.y << 8, texel.y, texel.z << 24) >> 24) / 127.0,
                  toLinear(unpackBytes(texel.z).yzw), vec3(ivec3(texel.w << 24, texel.w << 16, texel.w << 8) >> 24) / 512.0,
                  float(texel.w >> 24) / 256.0);
}
