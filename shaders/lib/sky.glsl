uniform vec3 uZenith, uHorizon, uGlow, uSun;
uniform float uFog;
uniform float uPhase; // scene time in turns of 64 s, so that floats stay fine; multiply it by whole numbers only
uniform sampler2D uNoise;

vec3 skyColor(vec3 ray) {
    float height = max(ray.y, 0.0);
    float nearSun = square(square(dot(ray, uSun) * 0.5 + 0.5));
    vec3 base = mix(uZenith, uHorizon, exp2(-height * 7.0));
    // The glow reddens as it rises and thins.
    return base + uGlow * nearSun * nearSun * exp2(-height * vec3(15.0, 20.0, 17.0));
}

// Fog takes the colour of the horizon behind it.
vec3 fogged(vec3 color, vec3 ray, float distance) {
    vec3 haze = mix(uHorizon * 0.7, skyColor(ray), smoothstep(40.0, 900.0, distance));
    return mix(haze, color, exp(-uFog * distance));
}
