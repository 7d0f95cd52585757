#include "lib/sprites.glsl"
#include "lib/bodies.glsl"

out vec3 vPoint, vAlong, vNormal, vFromEye;
out vec4 vColor;
out vec2 vPlace; // across from -1 to 1, and a random number of the strand's own

const float NARROWEST = 0.8;

void main() {
    int segment = gl_InstanceID * BLOCK + (gl_VertexID >> 2), last = uCount - 1;
    int end = (gl_VertexID >> 1) & 1, index = min(segment + end, last);
    float side = float(gl_VertexID & 1) * 2.0 - 1.0;
    Sprite before = readSprite(max(index - 1, 0)), s = readSprite(index), after = readSprite(min(index + 1, last));
    bool behind = before.id == s.id, ahead = after.id == s.id;

    vAlong = directionOr((ahead ? after.position : s.position) - (behind ? before.position : s.position), vec3(0.0, 1.0, 0.0));
    vec3 center = toView(s.position);
    vec3 across = directionOr(cross(mat3(modelViewMatrix) * vAlong, -center), vec3(1.0, 0.0, 0.0));
    vec3 point = center + across * (side * 0.5 * max(s.size * viewScale(), NARROWEST * pixelAt(center)));
    vPoint = s.position;
    vNormal = normalOf(index);
    vFromEye = center * mat3(modelViewMatrix);
    vColor = s.color;
    vPlace = vec2(side, random4(s.id).x);
    gl_Position = segment < last && (end == 0 ? ahead : behind) ? projectionMatrix * vec4(point, 1.0) : NOWHERE;
}
