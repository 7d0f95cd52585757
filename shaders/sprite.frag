#include "lib/blend.glsl"
#include "lib/textures.glsl"

uniform float uCoverage;
uniform vec4 uFlipbook;

in vec3 vCorner, vLight;
flat in vec4 vColor, vOwn, vState;
flat in vec3 vSun, vFrames;
out vec4 result;

vec4 frameAt(float frame) {
    float row = floor((frame + 0.5) / uFlipbook.x);
    // Half a texel in, so that a frame never shows its neighbour.
    vec2 margin = min(0.5 * uFlipbook.xy / vec2(textureSize(uImage, 0)), 0.5);
    vec2 within = clamp(vCorner.xy * vec2(0.5, -0.5) + 0.5, margin, 1.0 - margin);
    return imageAt((vec2(frame - row * uFlipbook.x, row) + within) / uFlipbook.xy);
}

void main() {
    vec2 p = vCorner.xy;
    float speck = square(saturated(1.0 - dot(p, p))) * uCoverage / 0.2618;
#ifdef TEXTURE_IMAGE
    vec4 texel = mix(frameAt(vFrames.x), frameAt(vFrames.y), vFrames.z);
    texel *= mix(1.0, speck, vState.w);
#else
    vec2 picture = mix(builtIn(p, vOwn, vState.x, vState.y, vSun.xy), vec2(1.0, speck), vState.w);
    vec4 texel = vec4(vec3(picture.x), 1.0) * picture.y;
#endif
    float depth = vCorner.z;
#ifdef FACING_FLAT
    // A prop's depth is that of one sample, up to half a pixel off, which would cut pieces out of what lies on it.
    depth -= fwidth(depth) * 0.5;
#endif
    result = blended(texel, vec4(vColor.rgb * vLight, vColor.a), vState.z * clearance(depth, vSun.z));
}
