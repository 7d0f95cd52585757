const int MAX_SUNS = 8, MAX_LAMPS = 32;

uniform vec3 uAmbientAbove, uAmbientBelow;
uniform int uSunCount, uLampCount;
uniform vec3 uSunToward[MAX_SUNS], uSunColor[MAX_SUNS]; // brightest first
uniform vec4 uLampPlace[MAX_LAMPS];                     // from the eye, as the points below are; w: its radius, squared
uniform vec4 uLampColor[MAX_LAMPS];                     // a: 1 / range²

vec3 ambientOn(vec3 normal) { return mix(uAmbientBelow, uAmbientAbove, normal.y * 0.5 + 0.5); }

// `wrap` lets light reach round the far side, as it does through smoke.
float facingShare(vec3 normal, vec3 toward, float wrap) {
    return saturated((dot(normal, toward) + wrap) / (1.0 + wrap));
}

vec3 lampAt(int lamp, vec3 point, out vec3 toward) {
    toward = uLampPlace[lamp].xyz - point;
    float distance2 = dot(toward, toward) + 1e-20;
    toward *= inversesqrt(distance2);
    float reach = square(saturated(1.0 - distance2 * uLampColor[lamp].a));
    return uLampColor[lamp].rgb * (reach / (distance2 + uLampPlace[lamp].w));
}

vec3 lampsOn(vec3 point, vec3 normal, float wrap) {
    vec3 sum = vec3(0.0), toward;
    for (int i = 0; i < uLampCount; i++) {
        vec3 light = lampAt(i, point, toward);
        sum += light * facingShare(normal, toward, wrap);
    }
    return sum;
}

vec3 sunsOn(vec3 normal, float wrap, int first) {
    vec3 sum = vec3(0.0);
    for (int i = first; i < uSunCount; i++)
        sum += uSunColor[i] * facingShare(normal, uSunToward[i], wrap);
    return sum;
}

// The highlights of every light, seen along the mirrored ray.
vec3 glints(vec3 point, vec3 mirrored, float sharpness) {
    vec3 sum = vec3(0.0), toward;
    for (int i = 0; i < uSunCount; i++)
        sum += uSunColor[i] * exp2(sharpness * (dot(mirrored, uSunToward[i]) - 1.0));
    for (int i = 0; i < uLampCount; i++) {
        vec3 light = lampAt(i, point, toward);
        sum += light * exp2(sharpness * (dot(mirrored, toward) - 1.0));
    }
    return sum;
}
