#include "lib/particles.glsl"

uniform int uBlock;

in vec3 position, normal;
in float slot; // which of the block's copies this vertex belongs to

out vec3 vPoint, vNormal, vFromEye;
flat out vec4 vColor;

void main() {
    Sprite s;
    gl_Position = NOWHERE;
    if (!readParticle(gl_InstanceID * uBlock + int(slot), s))
        return;
    mat3 turn = tumble(s);
    vec3 stretch = vec3(max(s.aspect, 1e-3), 1.0, 1.0);
    vPoint = s.position + turn * (position * stretch * s.size);
    vNormal = turn * (normal / stretch);
    vec3 point = toView(vPoint);
    vFromEye = point * mat3(modelViewMatrix);
    vColor = s.color;
    gl_Position = s.color.a > 0.0 ? projectOpaque(point) : NOWHERE;
}
