// Writes a batch out as sprites, for a program that asks for them as arrays. Each item is four texels: a mote_sprite
// (engine/particles/view.h), and then whether it shows and its place in the order of birth.
#include "lib/particles.glsl"

uniform int uFirstItem, uItemsInRow;

out uvec4 result;

uint packBytes(vec4 color) {
    uvec4 bytes = uvec4(color * 255.0 + 0.5);
    return bytes.r | bytes.g << 8 | bytes.b << 16 | bytes.a << 24;
}

void main() {
    ivec2 at = ivec2(gl_FragCoord.xy);
    int index = uFirstItem + at.y * uItemsInRow + (at.x >> 2), texel = at.x & 3;
    Sprite s;
    if (!readParticle(index, s))
        result = uvec4(0u);
    else if (texel == 0)
        result = floatBitsToUint(vec4(s.position, s.size));
    else if (texel == 1)
        result = uvec4(floatBitsToUint(s.velocity), packBytes(vec4(toSrgb(s.color.rgb), s.color.a)));
    else if (texel == 2)
        result = uvec4(floatBitsToUint(vec2(s.age, s.angle)), s.id,
                       uint(s.progress * 65535.0 + 0.5) | uint(s.aspect * 256.0) << 16);
    else
        result = uvec4(1u, uBatch[0].y == 0u ? uint(index) : wordAt(uBatch[0].y + uint(index)), 0u, 0u);
}
