
#include "engine/step/kernels.h"

extern const mote_kernels mote_built_kernels, mote_built_kernels_avx2;

const mote_kernels *mote_kernels_best(void) {
#ifdef MOTE_HAS_AVX2
    if (__builtin_cpu_supports("avx2"))
        return &mote_built_kernels_avx2;
#endif
    return &mote_built_kernels;
}

const mote_kernels *mote_kernels_with_lanes(uint32_t lanes) {
    const mote_kernels *kernels = lanes == mote_built_kernels.lanes ? &mote_built_kernels : mote_kernels_best();
    return kernels->lanes == lanes ? kernels : NULL;
}

uint32_t mote_kernels_lanes(const mote_kernels *kernels) {
    return kernels->lanes;
}

uint32_t mote_draw_chunk(const mote_kernels *kernels, const mote_view *view, const mote_chunk *chunk,
                         mote_sprite *sprites) {
    return kernels->draw(view, chunk, sprites);
}
