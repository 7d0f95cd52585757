// Doubles the picture, to be added to the next larger step: the second half of a dual filter.
uniform sampler2D uSource;
uniform vec2 uTexel;

in vec2 vUv;
out vec4 result;

// Each wider halo is this much of the one before.
const float FALLOFF = 0.8;

vec3 tap(float x, float y) { return textureLod(uSource, vUv + vec2(x, y) * uTexel, 0.0).rgb; }

void main() {
    vec3 sides = tap(-1.0, 0.0) + tap(1.0, 0.0) + tap(0.0, -1.0) + tap(0.0, 1.0);
    vec3 corners = tap(-0.5, -0.5) + tap(0.5, -0.5) + tap(-0.5, 0.5) + tap(0.5, 0.5);
    result = vec4((sides + corners * 2.0) * (FALLOFF / 12.0), 0.0);
}
