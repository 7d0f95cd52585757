/* Another program's effect, in this process instead of the confined child. */
#include "convert/base/convert.h"
#include "tests/fuzz/targets.h"

#include <string.h>

static const char material[] = "material m { technique { pass { scene_blend add\n texture_unit { texture t.png\n}}}}";

static bool read_import(const uint8_t *bytes, size_t size) {
    mote_buffer input = {0}, output = {0};
    mote_put_f64(&input, 0);
    mote_put_text(&input, "");
    mote_put_text(&input, "effect.particle");
    mote_put_block(&input, bytes, size);
    mote_put_text(&input, "effect.material");
    mote_put_text(&input, material);
    bool imported = !input.failed && !mote_convert_import(&input, &output) && !output.failed;
    if (imported && !test_hurries) {
        mote_reader in = mote_read(output.data, output.size), text = mote_get_block(&in);
        mote_error error = {0};
        cJSON *result = mote_json_parse((const char *)text.at, mote_remaining(&text), &error);
        test_require(result || error.status == MOTE_TOO_LARGE, error.detail);
        cJSON_Delete(result);
    }
    test_note(output.data, output.size);
    mote_buffer_free(&input);
    mote_buffer_free(&output);
    return imported;
}

static void seed(const char *scene, test_seed_taker *take) {
    static const char *const files[] = {
        "set $way \"0 1 0\"\nabstract particle_system Base {\nquota 99\nmaterial m\n}\nparticle_system a : Base {\n"
        "emitter Box {\ndirection $way\nvelocity 2\nwidth 3\n}\naffector ColourFader {\nred -0.5\n}\n}\n",
        "<particleEmitterConfig><maxParticles value=\"30\"/><particleLifeSpan value=\"1.5\"/><speed value=\"200\"/>"
        "<gravity x=\"0\" y=\"400\"/><startColor red=\"1\" green=\"0\" blue=\"1\" alpha=\"1\"/>"
        "</particleEmitterConfig>",
        "<?xml version=\"1.0\"?><plist version=\"1.0\"><dict><key>maxParticles</key><real>60</real>"
        "<key>particleLifespan</key><real>2</real><key>emitterType</key><real>1</real></dict></plist>",
        "{\"metadata\": {\"type\": \"Object\"}, \"object\": {\"type\": \"ParticleEmitter\", \"ps\": {"
        "\"shape\": {\"type\": \"cone\", \"radius\": 2}, \"startLife\": {\"type\": \"IntervalValue\", \"a\": 1, \"b\": "
        "2},"
        "\"emissionOverTime\": {\"type\": \"ConstantValue\", \"value\": 9}, \"behaviors\": [{\"type\": \"Noise\"}]}}}",
    };
    for (size_t i = 0; scene == test_small_scene && i < MOTE_COUNT_OF(files); i++)
        take((const uint8_t *)files[i], strlen(files[i]));
}

const test_target test_import_target = {"import", read_import, seed};
