#ifndef MOTE_ASSETS_EMOJI_H
#define MOTE_ASSETS_EMOJI_H

#include <utf8proc.h>

/* Whether a character is drawn in colour unless it is asked to be text. Unicode makes just those pictographs wide. */
static inline bool mote_is_emoji(int32_t code) {
    const utf8proc_property_t *is = utf8proc_get_property(code);
    bool is_skin_tone = code >= 0x1f3fb && code <= 0x1f3ff;
    return (is->boundclass == UTF8PROC_BOUNDCLASS_EXTENDED_PICTOGRAPHIC && is->charwidth == 2) ||
           is->boundclass == UTF8PROC_BOUNDCLASS_REGIONAL_INDICATOR || is_skin_tone;
}

#endif
