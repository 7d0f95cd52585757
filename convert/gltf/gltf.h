/* Reads glTF 2. cJSON parses it, and meshoptimizer and Draco decompress it. Assimp and tinygltf both refuse what
 * gltfpack compresses, and neither applies skins, instances or texture transforms. */
#ifndef MOTE_CONVERT_GLTF_H
#define MOTE_CONVERT_GLTF_H

#include "convert/base/triangles.h"

/* False for glTF 1, which is another format, and which Assimp reads. */
bool mote_is_gltf_2(const mote_buffer *file);

/* Adds the triangles of the file's scene, at rest. Returns NULL, or why it cannot. */
const char *mote_read_gltf(const mote_buffer *file, mote_triangles *triangles);

#endif
