#include <draco/compression/decode.h>

extern "C" {
#include "convert/gltf/draco.h"
}

struct mote_draco {
    draco::Mesh mesh;
};

mote_draco *mote_draco_decode(const void *bytes, size_t size, size_t *points, size_t *triangles) try {
    draco::DecoderBuffer buffer;
    buffer.Init(static_cast<const char *>(bytes), size);
    auto decoded = std::make_unique<mote_draco>();
    if (!draco::Decoder().DecodeBufferToGeometry(&buffer, &decoded->mesh).ok())
        return nullptr;
    *points = decoded->mesh.num_points();
    *triangles = decoded->mesh.num_faces();
    return decoded.release();
} catch (const std::exception &) {
    return nullptr;
}

void mote_draco_free(mote_draco *mesh) {
    delete mesh;
}

void mote_draco_read_indices(const mote_draco *mesh, float *indices) {
    for (draco::FaceIndex i(0); i < mesh->mesh.num_faces(); ++i)
        for (draco::PointIndex point : mesh->mesh.face(i))
            *indices++ = static_cast<float>(point.value());
}

bool mote_draco_read_attribute(mote_draco *mesh, uint32_t id, size_t width, float *numbers, bool *is_whole) {
    int index = mesh->mesh.GetAttributeIdByUniqueId(id);
    if (index < 0)
        return false;
    draco::PointAttribute *attribute = mesh->mesh.attribute(index);
    attribute->set_normalized(false);
    *is_whole = draco::IsDataTypeIntegral(attribute->data_type());
    for (draco::PointIndex i(0); i < mesh->mesh.num_points(); ++i, numbers += width)
        if (!attribute->ConvertValue(attribute->mapped_index(i), static_cast<int8_t>(width), numbers))
            return false;
    return true;
}
