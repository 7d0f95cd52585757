#include "picture/ribbons.h"

/* A jump is this many times as long as the links beside it, and as the ribbon is wide. */
#define LINKS 8.0f
#define WIDTHS 4.0f

static float link_before(const mote_sprite *sprite) {
    return mote_length((mote_vec3){sprite->x - sprite[-1].x, sprite->y - sprite[-1].y, sprite->z - sprite[-1].z});
}

void mote_break_ribbon(mote_sprite *sprites, uint32_t count) {
    uint16_t band = 256;
    float earlier = 0, link = 0;
    for (uint32_t i = 0; i < count; i++) {
        float later = i + 1 < count ? link_before(&sprites[i + 1]) : 0;
        band += i && count > 2 && link > LINKS * mote_max(earlier, later) &&
                link > WIDTHS * mote_max(sprites[i - 1].size, sprites[i].size);
        sprites[i].aspect = band;
        earlier = link;
        link = later;
    }
}
