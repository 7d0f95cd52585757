/* Reads OBJ, FBX, 3DS, PLY, STL and glTF 1 with Assimp. */
#ifndef MOTE_CONVERT_ASSIMP_H
#define MOTE_CONVERT_ASSIMP_H

#include "convert/base/model_formats.h"
#include "convert/base/triangles.h"

/* Adds the file's triangles. Returns NULL, or why it cannot. */
const char *mote_read_with_assimp(const mote_buffer *file, const mote_model_format *format, mote_triangles *triangles);

#endif
