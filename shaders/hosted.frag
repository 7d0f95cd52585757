// Ends a particle's shader in another program's scene, which has no finish.frag. The shader's own `main` is `shade`.
uniform bool uOnScreen;      // drawn straight to an sRGB canvas, and not into linear light
uniform float uLogDepthScale;

// A canvas adds in sRGB, where the true curve would make every faint overlap glare. So light is encoded as the rise
// that it gives to a dark grey.
vec3 glow(vec3 light) {
    const float GREY = 0.06;
    return (sqrt(light + GREY) - sqrt(GREY)) / (sqrt(1.0 + GREY) - sqrt(GREY));
}

void main() {
    shade();
#ifdef LOG_DEPTH
    gl_FragDepth = log2(1.0 + 1.0 / gl_FragCoord.w) * uLogDepthScale;
#elif defined(REVERSED_DEPTH)
    gl_FragDepth = gl_FragCoord.z; // in place of any that the shader worked out the usual way round
#endif
    if (uOnScreen) {
        float cover = min(result.a, 1.0);
        vec3 covering = clamp(result.rgb, 0.0, cover), adding = max(result.rgb - covering, 0.0);
        result.rgb = toSrgb(covering / max(cover, 1e-5)) * cover + glow(adding / (1.0 + 0.5 * brightest(adding)));
    }
#ifdef HAS_SHARE
    result = shareOf(result); // after the encoding, in which the shares will be added up
#endif
}
