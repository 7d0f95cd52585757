#include "lib/blend.glsl"

in vec4 vColor, vPlace;
in vec2 vCaps;
in float vFade;
out vec4 result;

// Where caps overlap (lib/bands.glsl), each quad lays a share of the band, and the shares add up to the whole.
#define HAS_SHARE
vec4 shareOf(vec4 whole) {
    vec2 past = smoothstep(-1.0, 1.0, vCaps * inversesqrt(max(1.0 - vPlace.x * vPlace.x, 0.02)));
    float share = saturated(past.x - past.y), cover = min(whole.a, 0.999);
    if (share == 1.0)
        return whole;
    // What gets through layers multiplies.
    float laid = cover > 1e-3 ? (1.0 - pow(1.0 - cover, share)) / cover : share;
#ifdef STAIN
    return vec4(pow(max(whole.rgb, 1e-3), vec3(share)), whole.a * laid);
#else
    return whole * laid;
#endif
}

void main() {
#if defined(TEXTURE_IMAGE)
    vec4 texel = linearTexel(texture(uImage, vec2(vPlace.y, vPlace.x * 0.5 + 0.5)));
#elif defined(TEXTURE_SQUARE)
    vec4 texel = vec4(saturated((1.0 - abs(vPlace.x)) / max(fwidth(vPlace.x), 1e-5)));
#else
    vec4 texel = vec4(square(saturated(1.0 - vPlace.x * vPlace.x)));
#endif
    result = blended(texel, vColor, vFade * clearance(vPlace.z, vPlace.w) * liquidShare(vPlace.z));
#ifndef HOSTED
    result = shareOf(result);
#endif
}
