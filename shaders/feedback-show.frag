uniform sampler2D uSource, uPalette;
uniform bool uHasPalette;
uniform float uRoll;
uniform vec4 uTile;

in vec2 vUv;
out vec4 result;

void main() {
    result = textureLod(uSource, onWall(vUv, uTile), 0.0);
    result.a = min(result.a, 1.0);
    if (uHasPalette) {
        float strength = sqrt(saturated(brightest(result.rgb)));
        vec4 color = textureLod(uPalette, vec2(fract(min(strength, 0.9999) + uRoll), 0.5), 0.0);
        // Whichever colour has rolled round to the bottom, emptiness stays empty.
        result = vec4(toLinear(color.rgb) * color.a * smoothstep(0.02, 0.15, strength), 0.0);
    }
}
