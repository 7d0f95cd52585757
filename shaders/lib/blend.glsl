// What sprites and ribbons share: fading against props, uploaded images, and the four ways to blend.
uniform highp sampler2D uDepth;
uniform vec4 uDepthMapping; // xy: 1 / the viewport; zw: near and far, or 0 when there is no depth to read
uniform sampler2D uImage;
uniform float uBrightness;

// 0 behind a prop, rising to 1 at `reach` metres in front of it.
float clearance(float depth, float reach) {
    float near = uDepthMapping.z, far = uDepthMapping.w;
    if (far == 0.0)
        return 1.0;
    float stored = textureLod(uDepth, gl_FragCoord.xy * uDepthMapping.xy, 0.0).r;
    float behind = near * far / (far - stored * (far - near));
    // The margin keeps what lies flat on a prop from fighting with it.
    return stored == 1.0 ? 1.0 : smoothstep(0.0, 1.0, (behind - depth * 0.9995) / max(reach, 1e-5));
}

// Images are premultiplied before they are filtered, so clear texels leave no dark fringe.
vec4 imageAt(vec2 uv) {
    vec4 texel = texture(uImage, uv);
#ifdef BLEND_PREMULTIPLIED
    return vec4(toLinear(texel.rgb), texel.a);
#else
    return vec4(toLinear(texel.rgb / max(texel.a, 1e-4)) * texel.a, texel.a);
#endif
}

// `texel` is premultiplied, and so is the result. `fade` thins the whole, and is above 1 for a thinned system.
vec4 blended(vec4 texel, vec4 color, float fade) {
    vec3 light = texel.rgb * color.rgb * (uBrightness * fade);
    float cover = texel.a * color.a * fade;
#if defined(BLEND_ADDITIVE)
    return vec4(light * color.a, 0.0);
#elif defined(BLEND_PREMULTIPLIED)
    return vec4(light, min(cover, 1.0));
#elif defined(STAIN)
    // `multiply` for a transparent file: what it lets through, and as alpha what it takes from a background.
    vec3 through = 1.0 + (light * color.a - cover) / max(cover, 1.0);
    return vec4(through, saturated(1.0 - dot(through, vec3(0.2126, 0.7152, 0.0722))));
#else
    return vec4(light * color.a, cover) / max(cover, 1.0);
#endif
}
