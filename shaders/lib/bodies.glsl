// What the vertices of bodies share. picture/body_mesher.h has their layout.

// A normal's bits can be a denormal float, so they are read afresh.
vec3 normalOf(int index) {
    uint bits = texelAt(uint(uFirst + 3 * index + 2)).y;
    return bits == 0u ? vec3(0.0) : (vec3(uvec3(bits, bits >> 10, bits >> 20) & 1023u) - 512.0) / 511.0;
}
