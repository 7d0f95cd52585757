// Quad n joins sprites n and n + 1. A trail's points are sprites too: they share an id, and `progress` runs head to end.
#include "lib/sprites.glsl"

uniform float uGap, uSoftness, uGain;

out vec4 vColor;
out vec4 vPlace; // across from -1 to 1, along from 0 to 1, depth, and the reach of the soft edge
out float vFade;

const float NARROWEST = 2.5;

bool joined(Sprite a, Sprite b) {
#ifdef TRAIL
    return a.id == b.id;
#else
    return distance(a.position, b.position) <= uGap;
#endif
}

void main() {
    int segment = gl_InstanceID * BLOCK + (gl_VertexID >> 2), last = uCount - 1;
    int end = (gl_VertexID >> 1) & 1, index = min(segment + end, last);
    float side = float(gl_VertexID & 1) * 2.0 - 1.0;
    Sprite before = readSprite(max(index - 1, 0)), s = readSprite(index), after = readSprite(min(index + 1, last));
    bool behind = joined(before, s), ahead = joined(s, after);

    vec3 center = toView(s.position);
    vec3 along = mat3(modelViewMatrix) * ((ahead ? after.position : s.position) - (behind ? before.position : s.position));
    vec3 across = directionOr(cross(along, -center), vec3(1.0, 0.0, 0.0));
    float width = s.size * viewScale(), drawn = max(width, NARROWEST * pixelAt(center));
    vec3 point = center + across * (side * drawn * 0.5);

    vColor = s.color;
    vPlace = vec4(side, s.progress, -point.z, uSoftness * width);
    vFade = uGain * width / drawn * exp(-uFog * length(center));
    gl_Position = segment < last && (end == 0 ? ahead : behind) ? projectionMatrix * vec4(point, 1.0) : NOWHERE;
}
