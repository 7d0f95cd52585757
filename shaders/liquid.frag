// Layer 1, with FRONT, is the liquid's front, and layer 2 adds up its body. Layer 0, plain beads, needs no further pass.
#include "lib/blend.glsl"
#include "lib/lighting.glsl"

uniform mat4 modelViewMatrix;
uniform int uLayer;

in vec2 vCorner;
flat in vec4 vBall, vColor;
flat in float vFoam;
#ifdef FRONT
out uvec4 result;
#else
out vec4 result;
#endif

void main() {
    float inside = 1.0 - dot(vCorner, vCorner);
    vec3 normal = vec3(vCorner, sqrt(max(inside, 0.0)));
    // Flattened balls leave less to smooth away.
    vec3 point = vBall.xyz + normal * vec3(1.0, 1.0, 0.6) * vBall.w;
    if (inside <= 0.0 || clearance(-point.z, 0.0) < 0.5)
        discard;
    vec4 clip = projectOpaque(point);
    gl_FragDepth = clip.z / clip.w * 0.5 + 0.5;
#ifdef FRONT
    result = floatBitsToUint(vec4(-point.z, vBall.w, vColor.a, vFoam));
#else
    if (uLayer == 2) {
        // A layer of particles at rest adds up to about 1.
        result = bodyLayer(vColor.rgb, inside * inside * 0.62);
    } else {
        normal = normalize(mix(normal * mat3(modelViewMatrix), vec3(0.0, 1.0, 0.0), 0.4));
        result = vec4(mix(vColor.rgb, vec3(1.0), vFoam) * (ambientOn(normal) + sunsOn(normal, 0.5, 0)), 1.0);
    }
#endif
}
