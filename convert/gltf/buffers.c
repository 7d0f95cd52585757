/* The bytes of buffers, views and images. Each is read when first needed, so a fallback that is never used may be
 * missing. */
#include "convert/gltf/reader.h"

#include <meshoptimizer.h>
#include <openssl/evp.h>
#include <string.h>

/* Empty unless `uri` is a sound data URI. */
static mote_buffer decode_uri(gltf_reader *reader, const char *uri) {
    const char *comma = strncasecmp(uri, "data:", strlen("data:")) == 0 ? strchr(uri, ',') : NULL;
    if (!comma)
        return (mote_buffer){0};
    int length = (int)strlen(comma + 1), size = 0, rest = 0;
    uint8_t *bytes = gltf_allocate(reader, (size_t)length / 4 + 1, 3);
    EVP_ENCODE_CTX *decoder = EVP_ENCODE_CTX_new();
    if (!decoder)
        gltf_refuse(reader, "it needs too much memory");
    EVP_DecodeInit(decoder);
    bool is_whole = EVP_DecodeUpdate(decoder, bytes, &size, (const uint8_t *)comma + 1, length) >= 0 &&
                    EVP_DecodeFinal(decoder, bytes + size, &rest) >= 0;
    EVP_ENCODE_CTX_free(decoder);
    return (mote_buffer){.data = bytes, .size = is_whole ? (uint32_t)(size + rest) : 0};
}

static const mote_buffer *buffer_bytes(gltf_reader *reader, gltf_item *buffer) {
    const char *uri = gltf_text(buffer->json, "uri");
    if (!buffer->bytes.data)
        buffer->bytes = *uri ? decode_uri(reader, uri) : reader->binary;
    if (!buffer->bytes.data && *uri)
        gltf_refuse(reader, "it refers to another file, which cannot be read; export it as one file, such as a .glb");
    return &buffer->bytes;
}

/* `range` has a buffer, an offset and a length. */
static mote_buffer slice(gltf_reader *reader, const gltf_item *view, const cJSON *range) {
    const mote_buffer *all = buffer_bytes(reader, gltf_need(reader, GLTF_BUFFERS, gltf_member(range, "buffer")));
    size_t offset = gltf_size(reader, range, "byteOffset"), length = gltf_size(reader, range, "byteLength");
    if (!all->data || offset + length > all->size)
        gltf_refuse(reader, "/bufferViews/%zu runs past the end of its buffer, which is damaged or cut short",
                    view->index);
    return (mote_buffer){.data = all->data + offset, .size = (uint32_t)length};
}

/* meshoptimizer only asserts what it needs of a count and a stride. */
static bool decode_meshopt(const char *mode, void *out, size_t count, size_t stride, const mote_buffer *in) {
    bool fits_index = stride == 2 || stride == 4;
    if (strcmp(mode, "ATTRIBUTES") == 0)
        return stride % 4 == 0 && stride <= 256 &&
               meshopt_decodeVertexBuffer(out, count, stride, in->data, in->size) == 0;
    if (strcmp(mode, "TRIANGLES") == 0)
        return fits_index && count % 3 == 0 && meshopt_decodeIndexBuffer(out, count, stride, in->data, in->size) == 0;
    return strcmp(mode, "INDICES") == 0 && fits_index &&
           meshopt_decodeIndexSequence(out, count, stride, in->data, in->size) == 0;
}

static bool undo_filter(const char *filter, void *bytes, size_t count, size_t stride) {
    if (strcmp(filter, "OCTAHEDRAL") == 0 && (stride == 4 || stride == 8))
        meshopt_decodeFilterOct(bytes, count, stride);
    else if (strcmp(filter, "QUATERNION") == 0 && stride == 8)
        meshopt_decodeFilterQuat(bytes, count, stride);
    else if (strcmp(filter, "EXPONENTIAL") == 0 && stride % 4 == 0)
        meshopt_decodeFilterExp(bytes, count, stride);
    else
        return !*filter || strcmp(filter, "NONE") == 0;
    return true;
}

static mote_buffer decompress(gltf_reader *reader, const gltf_item *view, const cJSON *meshopt) {
    mote_buffer packed = slice(reader, view, meshopt);
    size_t count = gltf_size(reader, meshopt, "count"), stride = gltf_size(reader, meshopt, "byteStride");
    uint8_t *bytes = stride ? gltf_allocate(reader, count, stride) : NULL;
    if (!bytes || !decode_meshopt(gltf_text(meshopt, "mode"), bytes, count, stride, &packed) ||
        !undo_filter(gltf_text(meshopt, "filter"), bytes, count, stride))
        gltf_refuse(reader, "the meshopt compression of /bufferViews/%zu is damaged, or of a later version",
                    view->index);
    return (mote_buffer){.data = bytes, .size = (uint32_t)(count * stride)};
}

const mote_buffer *gltf_view_bytes(gltf_reader *reader, gltf_item *view) {
    const cJSON *meshopt = gltf_extension(view->json, "EXT_meshopt_compression");
    if (!view->bytes.data)
        view->bytes = meshopt ? decompress(reader, view, meshopt) : slice(reader, view, view->json);
    return &view->bytes;
}

const mote_buffer *gltf_image_bytes(gltf_reader *reader, gltf_item *image) {
    gltf_item *view = gltf_find(reader, GLTF_VIEWS, gltf_member(image->json, "bufferView"));
    if (!image->bytes.data)
        image->bytes = view ? *gltf_view_bytes(reader, view) : decode_uri(reader, gltf_text(image->json, "uri"));
    return &image->bytes;
}
