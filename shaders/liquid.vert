// A particle of liquid, as a square that faces the camera.
#include "lib/particles.glsl"

uniform float uGain; // how many particles each stands for, once thinned
uniform float uBrightness, uClarity;
uniform float uFoam; // 1 / the speed at which it is all foam
uniform int uLayer;

out vec2 vCorner;
flat out vec4 vBall;  // its centre in view space, and its radius
flat out vec4 vColor; // a: its optical depth
flat out float vFoam;

// Balls reach beyond the particles' size, so that neighbours merge before they touch.
const float REACH = 2.5;

void main() {
    Sprite s;
    gl_Position = NOWHERE;
    if (!readParticle(gl_InstanceID * BLOCK + (gl_VertexID >> 2), s))
        return;
    float size = s.size * pow(uGain, 1.0 / 3.0);
    vCorner = vec2(gl_VertexID & 1, (gl_VertexID >> 1) & 1) * 2.0 - 1.0;
    vBall = vec4(toView(s.position), size * viewScale() * (uLayer == 0 ? 0.7 : uLayer == 1 ? REACH * 0.42 : REACH * 0.5));
    vColor = vec4(s.color.rgb * uBrightness, s.color.a * size / (s.size * uClarity + 1e-12));
    vFoam = smoothstep(0.3, 1.0, length(s.velocity) * uFoam);
    vec3 point = vBall.xyz + vec3(vCorner * vBall.w, 0.0);
    gl_Position = projectOpaque(point);
}
