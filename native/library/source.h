/* What Mote's own programs may ask of a source, beyond mote.h. */
#ifndef MOTE_SOURCE_H
#define MOTE_SOURCE_H

#include "native/include/mote.h"
#include "picture/picture.h"

/* The picture behind the last update's moment, or NULL before the first. */
const mote_picture *mote_source_picture(const mote_source *source);

/* Makes later pictures for a renderer's store. Their moments then hold only a sample of most systems' particles. */
void mote_source_use_store(mote_source *source, const mote_gpu_store_request *request);

/* Updates until the source has opened and finished any seek, or has failed. Unlike the rest, it blocks. */
const mote_moment *mote_source_wait(mote_source *source);

#endif
