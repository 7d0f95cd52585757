// From linear light to the screen: bloom, exposure, tone, sRGB and dither.
uniform sampler2D uSource, uBloom;
uniform float uExposure, uBloomStrength, uVignette;
uniform float uKnee; // light below this is shown as it is
uniform vec4 uTile;

in vec2 vUv;
out vec4 result;

vec3 shoulder(vec3 light) {
    float room = max(1.0 - uKnee, 1e-4);
    vec3 over = max(light - uKnee, 0.0);
    return min(light, uKnee) + room * over / (over + room);
}

// Channel by channel, fire would bleach to lemon and white; with its hue held, it would be flat orange. Between the
// two it runs red, orange, yellow, and only the very hottest light turns white.
vec3 toned(vec3 light) {
    float peak = max(brightest(light), 1e-6);
    vec3 held = light * (shoulder(vec3(peak)).x / peak);
    vec3 color = mix(held, shoulder(light), 0.7);
    float glare = max(peak - 3.0, 0.0);
    return mix(color, vec3(1.0), square(glare / (glare + 12.0)));
}

void main() {
    vec4 scene = clamp(texelFetch(uSource, ivec2(gl_FragCoord.xy), 0), 0.0, 6e4);
    vec3 light = scene.rgb * uExposure;
    vec2 uv = onWall(vUv, uTile);
    if (uBloomStrength > 0.0)
        light += textureLod(uBloom, uv, 0.0).rgb * uBloomStrength;
    light *= 1.0 - uVignette * smoothstep(0.08, 0.6, dot(uv - 0.5, uv - 0.5));
    // Less than half a step, so that a colour which the screen can show exactly stays exact.
    float dither = (randomInCell(gl_FragCoord.xy).x - 0.5) * (0.94 / 255.0);
#ifdef BACKGROUND_NONE
    // The page blends in sRGB. Light that covers is premultiplied there, and light that only adds needs as much alpha
    // as its brightest channel to be a valid premultiplied colour.
    float cover = min(scene.a, 1.0);
    vec3 covering = min(light, cover);
    vec3 color = min(toSrgb(covering / max(cover, 1e-5)) * cover + toSrgb(toned(light - covering)), 1.0);
    float alpha = max(cover, brightest(color));
    result = vec4(clamp(color + dither, 0.0, alpha), alpha);
#elif defined(MATTE)
    // Straight alpha for a file. Over black it gives back the opaque picture's very bytes, and its alpha is the share of
    // a white background that does not come through, so glow can only lighten what it is laid over.
    vec3 shown = toned(light), onBlack = toSrgb(shown);
    vec3 onWhite = toSrgb(min(shown + max(1.0 - scene.a, 0.0), 1.0));
    vec3 color = round(clamp(onBlack + dither, 0.0, 1.0) * 255.0);
    float alpha = max(round(brightest(1.0 - onWhite + onBlack) * 255.0), brightest(color));
    result = vec4(color / max(alpha, 1.0), alpha / 255.0);
#else
    result = vec4(toSrgb(toned(light)) + dither, 1.0);
#endif
}
