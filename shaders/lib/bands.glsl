// A band that faces the eye: quad n joins sprites n and n + 1. Define `bool joined(Sprite, Sprite)` before this.
//
// Along a gentle curve the quads meet edge to edge. Where the band points at the eye, its course on the screen turns
// within its own width, and those edges would cross in spikes. There each quad keeps its own direction instead, and
// reaches past its two sprites in round caps that overlap its neighbours', like the dabs of a brush.

// How much of its course to each side decides a point's direction and caps, in widths. Over less, caps would grow
// faster than the band advances, which shows as a seam.
const float COURSE = 1.5;
const int MOST_HOPS = 16;

struct BandEnd {
    Sprite sprite;
    vec3 center, toEye, tangent; // in view space
    float width;                 // as drawn
    float tightness;             // 0 where quads meet edge to edge, up to 1 where their caps are half discs
};

struct BandVertex {
    Sprite sprite;
    vec3 center, point, across, tangent; // in view space
    float side, width;
    vec2 caps; // how far it is past the quad's first and second sprites: -1 to 1 across each one's cap
};

// From the end's centre to `point`, as the eye sees it there, in widths.
vec3 seenFrom(BandEnd end, vec3 point) {
    vec3 offset = mat3(modelViewMatrix) * (point - end.sprite.position) / end.width;
    return offset - end.toEye * dot(offset, end.toEye);
}

// Where the band has got to after COURSE on the screen. Hops grow, so that dense points cost little.
// `lengths` is that course's length in widths: on the screen, and in space.
vec3 chord(BandEnd end, int index, int way, out vec2 lengths) {
    lengths = vec2(1e-6, 0.0);
    Sprite from = end.sprite;
    vec3 reached = vec3(0.0);
    float left = COURSE;
    for (int hop = 0, stride = 1, grows = 1; hop < MOST_HOPS && stride > 0 && left > 0.0; hop++) {
        int next = index + way * stride;
        Sprite to = readSprite(clamp(next, 0, uCount - 1));
        if (next >= 0 && next < uCount && joined(from, to)) {
            vec3 move = seenFrom(end, to.position) - reached;
            float share = min(left / max(length(move), 1e-9), 1.0);
            lengths += share * vec2(length(move), distance(from.position, to.position) * viewScale() / end.width);
            reached += move * share;
            left -= length(move);
            from = to;
            index = next;
            stride += grows * (stride + 1) / 2;
        } else {
            stride /= 2;
            grows = 0;
        }
    }
    return reached;
}

BandEnd bandEnd(int index, float narrowest) {
    BandEnd end;
    end.sprite = readSprite(min(index, uCount - 1));
    end.center = toView(end.sprite.position);
    end.toEye = towardEye(end.center);
    end.width = max(end.sprite.size * viewScale(), narrowest * pixelAt(end.center));
    vec2 ahead, behind;
    vec3 through = chord(end, index, 1, ahead) - chord(end, index, -1, behind);
    vec2 lengths = ahead + behind;
    end.tangent = directionOr(through, vec3(0.0, 1.0, 0.0));
    float bent = saturated((0.97 - length(through) / lengths.x) * 3.5);
    // A band that stops while it points at the eye is round there too.
    float endOn = (1.0 - smoothstep(0.3, COURSE, min(ahead.x, behind.x))) * smoothstep(1.5, 2.5, lengths.y / lengths.x);
    end.tightness = max(bent, endOn) < 0.02 ? 0.0 : max(bent, endOn);
    return end;
}

// Turns the end's tangent toward that of its own quad, whose other end is at `other`.
vec3 ownTangent(BandEnd end, vec3 other, float way) {
    vec3 own = directionOr(seenFrom(end, other) * way, end.tangent);
    return directionOr(mix(dot(end.tangent, own) < 0.0 ? -end.tangent : end.tangent, own, end.tightness), own);
}

// `none` is the result for an end that has no cap.
float pastEnd(BandEnd end, vec3 point, float none) {
    return end.tightness > 0.0 ? dot(point - end.center, end.tangent) / (end.tightness * end.width * 0.5) : none;
}

// This vertex of the quad `segment`, which is at least `narrowest` pixels wide. False when there is no such quad.
bool bandVertex(int segment, float narrowest, out BandVertex v) {
    BandEnd first = bandEnd(segment, narrowest), second = bandEnd(segment + 1, narrowest);
    first.tangent = ownTangent(first, second.sprite.position, 1.0);
    second.tangent = ownTangent(second, first.sprite.position, -1.0);
    BandEnd end = first;
    float way = float(gl_VertexID & 2) - 1.0;
    if (way > 0.0)
        end = second;
    v.sprite = end.sprite;
    v.center = end.center;
    v.tangent = end.tangent;
    v.across = cross(end.tangent, end.toEye);
    v.side = float(gl_VertexID & 1) * 2.0 - 1.0;
    v.width = end.width;
    v.point = end.center + (v.across * v.side + end.tangent * (way * end.tightness)) * (end.width * 0.5);
    v.caps = vec2(pastEnd(first, v.point, 2.0), pastEnd(second, v.point, -2.0));
    return segment + 1 < uCount && joined(first.sprite, second.sprite);
}
