#include "protocol/snapshot/uploads.h"

#include "engine/looks/look.h"
#include "engine/models/models.h"
#include "engine/stage/stage.h"

static const mote_field upload_fields[] = {MOTE_FIELD(BYTES, mote_model_use, baked, "", "", .flags = MOTE_OPTIONAL)};
static const mote_type upload_type = MOTE_TYPE("upload", mote_model_use, upload_fields, "", .roles = 0);
const mote_field mote_uploads_field = {.name = "uploads", .kind = MOTE_FIELD_MAP, .type = &upload_type};

static bool list_upload(mote_map *uploads, mote_model_use *use) {
    if (!use || mote_is_built_in_model(mote_model_name(use)))
        return true;
    char key[MOTE_NAME_SIZE];
    mote_mesh_key(use, key);
    return mote_map_find(uploads, key) || mote_map_insert(uploads, key, (mote_variant){use, 0});
}

bool mote_list_uploads(mote_world *world, mote_map *uploads) {
    const mote_map *props = &mote_world_scene(world)->props;
    bool ok = true;
    for (uint32_t i = 0; ok && i < props->count; i++)
        ok = list_upload(uploads, mote_prop_model(&props->entries[i].item));
    for (uint32_t i = 0, pieces; ok && i < mote_world_system_count(world); i++)
        ok = list_upload(uploads, mote_look_model(mote_world_view(world, i).look, &pieces));
    return ok;
}
