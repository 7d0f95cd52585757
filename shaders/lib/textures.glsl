// The built-in sprite pictures. `p` runs from -1 to 1, and `own` is four random numbers of the particle's.
// Each gives (shade, cover). uNoise tiles: billows in r, two smooth clouds in g and b, and fine grain in a.
uniform sampler2D uNoise;

// Covers where `distance` is negative, with an edge one pixel wide.
float inside(float distance) { return saturated(-distance / max(fwidth(distance), 1e-5)); }

// Folds the plane so that the nearest of `count` spokes lies along +x.
vec2 spoke(vec2 p, float count) {
    float sector = TAU / count;
    float angle = mod(atan(p.x, p.y + 1e-9) + sector * 0.5, sector) - sector * 0.5;
    return length(p) * vec2(cos(angle), abs(sin(angle)));
}

float stroke(vec2 p, vec2 from, vec2 to) {
    vec2 along = to - from, offset = p - from;
    return length(offset - along * saturated(dot(offset, along) / dot(along, along)));
}

float rays(vec2 p, float count) {
    vec2 q = spoke(p, count);
    float taper = saturated(1.0 - q.x), r2 = dot(p, p);
    float ray = exp2(-square(q.y / (0.02 + 0.08 * taper))) * taper;
    return min(ray + exp2(-r2 * 30.0) * 0.7 + square(square(saturated(1.0 - r2))) * 0.06, 1.0);
}

// `light` points to the sun across the sprite: where the puff thins toward it, the puff is lit.
vec2 puff(vec2 p, vec4 own, float age, vec2 light, float grain, float edge) {
    vec2 uv = p * grain + own.xy;
    uv += (texture(uNoise, p * 0.11 + own.zw + age * 0.025).gb - 0.5) * 0.06;
    float here = texture(uNoise, uv).r, sunward = texture(uNoise, uv + light * 0.022).r;
    float body = saturated(1.0 - dot(p, p));
    float cover = smoothstep(0.0, edge, body * 0.9 + (here - 0.8) * 0.85) * smoothstep(0.0, 0.25, body);
    return vec2(saturated(0.62 + (here - sunward) * 0.8 + (here - 0.5) * 0.35 + dot(p, light) * 0.22), cover);
}

vec2 builtIn(vec2 p, vec4 own, float age, float progress, vec2 light) {
    float r2 = dot(p, p), body = saturated(1.0 - r2);
#if defined(TEXTURE_DOT)
    return vec2(1.0, inside(sqrt(r2) - 1.0));
#elif defined(TEXTURE_SQUARE)
    return vec2(1.0, inside(abs(p.x) - 1.0) * inside(abs(p.y) - 1.0));
#elif defined(TEXTURE_TRIANGLE)
    return vec2(1.0, inside(max(abs(p.x) * 0.866 + p.y * 0.5, -p.y) - 0.5));
#elif defined(TEXTURE_STREAK)
    float head = smoothstep(-1.0, 0.7, p.y) * (1.0 - smoothstep(0.7, 1.0, p.y));
    return vec2(1.0, square(saturated(1.0 - square(p.x / (0.12 + 0.22 * head)))) * head);
#elif defined(TEXTURE_CROSS)
    return vec2(1.0, rays(p, 4.0));
#elif defined(TEXTURE_SIX_POINT)
    return vec2(1.0, rays(p, 6.0));
#elif defined(TEXTURE_RING)
    return vec2(1.0, square(saturated(1.0 - square((sqrt(r2) - 0.86) / 0.14))));
#elif defined(TEXTURE_SPARK)
    return vec2(1.0, body * body / square(1.0 + r2 * 9.0));
#elif defined(TEXTURE_SMOKE)
    return puff(p, own, age, light, 0.21, 0.6);
#elif defined(TEXTURE_CLOUD)
    vec2 cloud = puff(p, own, age * 0.4, light * 0.6, 0.16, 1.0);
    return vec2(0.35 + cloud.x * 0.65, cloud.y * sqrt(body));
#elif defined(TEXTURE_FLAME)
    // A tongue that sways more toward its tip, and is eaten away as it ages.
    vec2 flow = vec2(p.x * 0.17, p.y * 0.1 - age * 0.22) + own.xy;
    vec4 noise = texture(uNoise, flow);
    float rise = p.y * 0.5 + 0.5;
    float across = (p.x + (noise.g - 0.5) * 1.3 * rise) / mix(0.95, 0.3, rise);
    float tongue = saturated(1.0 - across * across - p.y * p.y);
    float veins = 1.0 - texture(uNoise, flow * vec2(1.5, 1.1) + (noise.gb - 0.5) * 0.12 + own.zw).r;
    float heat = tongue * (0.35 + veins * 1.1) - 0.05 - progress * 0.3;
    return vec2(1.0, smoothstep(0.0, 0.8, heat) * smoothstep(0.0, 0.15, 1.0 - abs(p.x)));
#elif defined(TEXTURE_SNOWFLAKE)
    vec2 q = spoke(p, 6.0);
    vec2 inner = vec2(0.25 + own.x * 0.15, 0.0), outer = vec2(0.58 + own.y * 0.12, 0.0);
    float twigs = min(stroke(q, inner, inner + vec2(0.13, 0.22)), stroke(q, outer, outer + vec2(0.12, 0.18)));
    float ice = min(min(stroke(q, vec2(0.0), vec2(0.92, 0.0)), twigs), q.x - 0.1);
    return vec2(1.0, max(inside(ice - 0.06 - fwidth(p.x) * 0.5), body * body * 0.3));
#elif defined(TEXTURE_SEED)
    // A dandelion's: a fan of hairs, a stalk and a grain.
    vec2 fan = p - vec2(0.0, 0.2);
    float hairs = saturated(1.0 - spoke(fan, 26.0).y / (0.012 + fwidth(p.x) * 0.6));
    float crown = (0.16 + hairs * 0.6) * (1.0 - smoothstep(0.55, 0.8, length(fan))) * smoothstep(-0.05, 0.08, fan.y);
    float stalk = inside(stroke(p, vec2(0.0, 0.2), vec2(0.0, -0.7)) - 0.012 - fwidth(p.x) * 0.6);
    float grain = inside(length((p - vec2(0.0, -0.78)) * vec2(3.0, 1.0)) - 0.2);
    return vec2(1.0 - grain * 0.7, max(max(crown, stalk * 0.8), grain));
#elif defined(TEXTURE_INK)
    // Pigment gathers at the rim of a wet blot.
    vec4 noise = texture(uNoise, p * 0.2 + own.xy);
    float wet = 0.72 - sqrt(r2) + (noise.g - 0.5) * 0.6 + (noise.a - 0.5) * 0.1;
    float pigment = 0.35 + noise.b * 0.45 + exp2(-max(wet, 0.0) * 14.0) * 0.35;
    return vec2(1.0, saturated(smoothstep(0.0, 0.06, wet) * pigment) * smoothstep(0.0, 0.1, body));
#elif defined(TEXTURE_BUBBLE)
    vec2 shine = p - vec2(-0.38, 0.45);
    return vec2(1.0, inside(sqrt(r2) - 1.0) * min(0.06 + r2 * r2 * r2 * 0.7 + exp2(-dot(shine, shine) * 70.0), 1.0));
#elif defined(TEXTURE_LEAF)
    float vein = 1.0 - smoothstep(0.0, 0.06, abs(p.x));
    return vec2(1.0 - vein * 0.35 - step(0.0, p.x) * 0.12, inside(abs(p.x) - (1.0 - p.y * p.y) * (0.5 - p.y * 0.14)));
#else
    return vec2(1.0, body * body / (1.0 + r2 * 3.0));
#endif
}
