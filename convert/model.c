/* Bakes a model's parts, materials and embedded textures into one mesh with coloured corners. */
#include "convert/assimp.h"
#include "convert/base/convert.h"
#include "convert/gltf/gltf.h"
#include "convert/refine.h"
#include "convert/surface.h"

#include <stdlib.h>

const char *mote_convert_model(const mote_buffer *input, mote_buffer *output) {
    const mote_model_format *format = mote_find_model_format(input->data, input->size);
    if (!format)
        return "it is not a glTF, OBJ, FBX, 3DS, PLY or STL model";
    mote_triangles triangles = {0};
    const char *fault = mote_is_gltf(format) && mote_is_gltf_2(input)
                            ? mote_read_gltf(input, &triangles)
                            : mote_read_with_assimp(input, format, &triangles);
    if (!fault)
        mote_refine_triangles(&triangles);
    mote_drop_images(&triangles);
    free(triangles.images);
    mote_buffer_free(&triangles.mapped);
    output->failed |= triangles.corners.failed;
    if (!fault && !output->failed)
        mote_fit_meshes(&triangles.corners, output);
    mote_buffer_free(&triangles.corners);
    return fault || output->size || output->failed ? fault : "it has no triangles with any area";
}
