/* Where segments meet solids that stand round the origin with their axis along Y. Shapes and props share these.
 * Each decides a point's side by one test of that point alone, and always reports a segment whose ends differ by it,
 * so no rounding lets a particle change sides. */
#ifndef MOTE_SWEEP_H
#define MOTE_SWEEP_H

#include "engine/stage/stage.h"
#include "engine/step/step.h"

/* Where a segment first meets a surface: its share of the segment, or MOTE_NEVER, and the unit normal on the side that
 * the segment comes from. The rest need only be right where there is a crossing. */
typedef struct {
    floatw share;
    vec3w normal;
    intw from_behind; /* it comes from inside a solid, or meets the back of a surface */
} mote_crossing;

#define MOTE_SWEEP const vec3w *from, const vec3w *to, mote_crossing *crossing

void MOTE_WIDE(mote_cross_plane)(mote_vec3 normal, MOTE_SWEEP);
void MOTE_WIDE(mote_cross_disc)(float radius, MOTE_SWEEP);
void MOTE_WIDE(mote_cross_box)(mote_vec3 size, MOTE_SWEEP);
void MOTE_WIDE(mote_cross_sphere)(float radius, MOTE_SWEEP);
void MOTE_WIDE(mote_cross_cylinder)(float radius, float height, MOTE_SWEEP);
void MOTE_WIDE(mote_cross_cone)(float radius, float height, MOTE_SWEEP);
void MOTE_WIDE(mote_cross_model)(const mote_buffer *baked, float length, MOTE_SWEEP);
void MOTE_WIDE(mote_cross_prop)(mote_prop_kind kind, const mote_prop_body *body, MOTE_SWEEP);

#endif
