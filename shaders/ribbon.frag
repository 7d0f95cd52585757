#include "lib/blend.glsl"

in vec4 vColor, vPlace;
in float vFade;
out vec4 result;

void main() {
#if defined(TEXTURE_IMAGE)
    vec4 texel = imageAt(vec2(vPlace.y, vPlace.x * 0.5 + 0.5));
#elif defined(TEXTURE_SQUARE)
    vec4 texel = vec4(saturated((1.0 - abs(vPlace.x)) / max(fwidth(vPlace.x), 1e-5)));
#else
    vec4 texel = vec4(square(saturated(1.0 - vPlace.x * vPlace.x)));
#endif
    result = blended(texel, vColor, vFade * clearance(vPlace.z, vPlace.w));
}
