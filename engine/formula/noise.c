/* Both noises blend random values at the corners of a lattice of unit cubes. */
#include "engine/formula/noise.h"

#include "engine/bytecode/instructions.h"

#define LATTICE_PERIOD (MOTE_NOISE_PERIOD / 3)

/* A place along one axis: the keys of the lattice planes on each side, and how far it is from the first. */
typedef struct {
    uintw key[2];
    floatw part;
} cell;

MOTE_INLINE cell cell_of(floatw place, uint32_t axis) {
    place = floatw_clamp(place, -1e9f, 1e9f);
    floatw whole = floatw_floor(place);
    uintw plane = (uintw)floatw_to_int(whole);
    return (cell){{plane % LATTICE_PERIOD << 10 * axis, (plane + 1) % LATTICE_PERIOD << 10 * axis}, place - whole};
}

MOTE_INLINE uintw corner_bits(uintw x, uintw y, uintw z) {
    return uintw_scramble((x | y | z) ^ 0x5bd1e995U);
}

/* `size` of the bits, from the `first` highest, as a signed whole number. */
MOTE_INLINE floatw signed_field(uintw bits, int first, int size) {
    return floatw_from_int((intw)(bits << first) >> (32 - size));
}

/* Its first two derivatives are 0 at both ends, so the noise has no creases. */
MOTE_INLINE floatw ease(floatw t) {
    return t * t * t * (t * (t * 6 - 15) + 10);
}

/* Each corner has a gradient, as in Perlin's noise, and also a value, so that whole numbers do not all give 0. */
floatw MOTE_WIDE(mote_formula_noise)(const vec3w *place) {
    cell x = cell_of(place->x, 0), y = cell_of(place->y, 1), z = cell_of(place->z, 2);
    floatw along_x = ease(x.part), along_y = ease(y.part), faces[2];
    for (int k = 0; k < 2; k++) {
        floatw corners[4];
#pragma GCC unroll 4
        for (int n = 0; n < 4; n++) {
            int i = n % 2, j = n / 2;
            uintw bits = corner_bits(x.key[i], y.key[j], z.key[k]);
            corners[n] = signed_field(bits, 0, 8) * (x.part - (float)i) +
                         signed_field(bits, 8, 8) * (y.part - (float)j) +
                         signed_field(bits, 16, 8) * (z.part - (float)k) + signed_field(bits, 24, 8) * 0.5f;
        }
        faces[k] = floatw_lerp(floatw_lerp(corners[0], corners[1], along_x),
                               floatw_lerp(corners[2], corners[3], along_x), along_y);
    }
    return floatw_clamp(floatw_lerp(faces[0], faces[1], ease(z.part)) * (1.0f / 128), -1, 1);
}

/* Along its own axis a component of the potential is never differentiated, so each has two slopes. */
typedef struct {
    floatw first, second;
} slopes;

/* Of the blend of eight values, by the axes that bits 1 and 2 of their index follow once `turn` has rotated them. */
MOTE_INLINE slopes slopes_of(const uintw *corners, int turn, const floatw *blend, const floatw *rate) {
    int own = turn, first = (turn + 1) % 3, second = (turn + 2) % 3;
    floatw edges[4];
#pragma GCC unroll 4
    for (int n = 0; n < 4; n++) {
        int low = n % 2 << first | n / 2 << second;
        edges[n] = floatw_lerp(signed_field(corners[low], 10 * turn, 10),
                               signed_field(corners[low | 1 << own], 10 * turn, 10), blend[own]);
    }
    return (slopes){floatw_lerp(edges[1] - edges[0], edges[3] - edges[2], blend[second]) * rate[first],
                    floatw_lerp(edges[2] - edges[0], edges[3] - edges[1], blend[first]) * rate[second]};
}

/* Three times a turn of 60° about (1, 1, 1), or with the last two swapped, its inverse. */
MOTE_INLINE floatw tilted(floatw own, floatw next, floatw last) {
    return 2 * (own + last) - next;
}

/* The root mean square of a curl: six slopes, each of a difference of two corners (2 × 1024² / 12), eased along one
 * axis (10/7) and blended along two (181/231 each). */
#define CURL_RMS 958.9f

/* The lattice is tilted, or else flows would run along the axes. A tilt by thirds keeps it periodic along them. */
void MOTE_WIDE(mote_formula_curl)(vec3w *place) {
    const floatw given[] = {place->x, place->y, place->z};
    cell cells[3];
    floatw blend[3], rate[3];
#pragma GCC unroll 3
    for (uint32_t axis = 0; axis < 3; axis++) {
        /* The shift takes the origin off a corner, where the flow stands still. */
        floatw along = tilted(given[axis], given[(axis + 1) % 3], given[(axis + 2) % 3]) * (1.0f / 3);
        cells[axis] = cell_of(along + (0.3f + 0.17f * (float)axis), axis);
        floatw t = cells[axis].part, bump = t * (1 - t);
        blend[axis] = ease(t);
        rate[axis] = bump * bump * (30 / (3 * CURL_RMS));
    }
    uintw corners[8];
#pragma GCC unroll 8
    for (int n = 0; n < 8; n++)
        corners[n] = corner_bits(cells[0].key[n & 1], cells[1].key[n >> 1 & 1], cells[2].key[n >> 2]);
    slopes of_x = slopes_of(corners, 0, blend, rate), of_y = slopes_of(corners, 1, blend, rate),
           of_z = slopes_of(corners, 2, blend, rate);
    floatw x = of_z.second - of_y.first, y = of_x.second - of_z.first, z = of_y.second - of_x.first;
    *place = (vec3w){tilted(x, z, y), tilted(y, x, z), tilted(z, y, x)};
}
