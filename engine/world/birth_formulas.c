/* Formulas at birth. Each is prepared for each batch, since `index` and `count` have shared parts that differ between
 * batches. A particle's `time` is the start of the tick plus its own moment. */
#include "engine/schema/attributes.h"
#include "engine/step/inputs.h"
#include "engine/world/formulas.h"
#include "engine/world/particle_formulas.h"

/* The numbers in all the fields of an emitter and its shape that may vary at birth. */
#define MOST_ARRAYS 32

typedef struct {
    const mote_births *births;
    mote_frame frame;
    mote_param_reader params;
    mote_formula_context context;
    mote_formula_particles *particles;
    floatw moments[MOTE_VECTORS];
} birth_run;

/* `frame` is the one in the world in which the formulas read targets. */
static void begin(birth_run *run, const mote_births *births, const mote_spawn_batch *batch, mote_frame frame,
                  mote_formula_particles *particles) {
    run->births = births;
    run->frame = frame;
    run->context = mote_context_in(&run->params, births->world, births->effect, &run->frame);
    /* A stopped effect's rules still give birth, while its time stands still. */
    bool is_running = births->effect->clock && mote_clock_runs(births->effect);
    run->context.time = (double)(births->effect->clock - is_running) / MOTE_TICK_RATE;
    run->context.count = births->burst_size;
    run->context.first_index = births->first_index;
    run->particles = particles;
    /* The kernels that read the results may be wider than this machine. */
    particles->vectors =
        vectors_for((batch->chunk.count + MOTE_WIDEST_VECTOR - 1) / MOTE_WIDEST_VECTOR * MOTE_WIDEST_VECTOR);
    for (uint32_t i = 0; i < particles->vectors; i++)
        run->moments[i] = (1 - ((const floatw *)batch->ticks_left)[i]) * (is_running ? MOTE_TICK_SECONDS : 0);
    particles->arrays[MOTE_INPUT_MOMENT] = run->moments;
    particles->arrays[MOTE_INPUT_INDEX] = (const floatw *)batch->indexes;
    particles->ids = (const uintw *)batch->storage[MOTE_ID];
}

/* The name keeps its random numbers apart from those of other formulas. */
static void evaluate(birth_run *run, const mote_formula *formula, const char *name, float least, float most,
                     mote_word (*arrays)[MOTE_CHUNK_SIZE]) {
    mote_prepared_formula prepared;
    floatw *results[4];
    for (uint32_t part = 0; part < formula->width; part++)
        results[part] = (floatw *)arrays[part];
    mote_formula_prepare(&formula->code, &run->context, &prepared);
    run->particles->key = mote_mix_text(run->particles->key, name);
    mote_formula_run(&prepared, run->particles, least, most, results);
}

void mote_emit_by_formulas(mote_births *births, mote_emit_source source) {
    const mote_emitter *emitter = births->source.emitter;
    _Alignas(MOTE_ALIGNMENT) mote_word arrays[MOST_ARRAYS][MOTE_CHUNK_SIZE];
    mote_birth_values values = {0};
    mote_formula_particles particles = {0};
    birth_run run;
    begin(&run, births, &births->batch, births->effect->to, &particles);
    uint32_t used = 0;
    for (int of_shape = 0; of_shape < 2; of_shape++) {
        const mote_formula *formula = mote_formulas_of(of_shape ? emitter->shape.value : emitter);
        for (; formula; formula = formula->next) {
            if (!formula->varies)
                continue;
            MOTE_ASSERT(used + formula->width <= MOST_ARRAYS);
            particles.key = source.key;
            evaluate(&run, formula, formula->field->name, (float)formula->field->min, (float)formula->field->max,
                     arrays + used);
            *(of_shape ? &values.position : &values.at_word[formula->offset / sizeof(mote_word)]) = arrays[used];
            used += formula->width;
        }
    }
    /* A copy is for aiming bodies, and has a speed of its own. */
    if (source.emitter != emitter)
        values.at_word[MOTE_EMITTER_WORD(speed)] = values.at_word[MOTE_EMITTER_WORD(inherit_velocity)] = NULL;
    source.values = &values;
    births->world->options.kernels->emit(&source, &births->batch);
}

void mote_give_attributes(const mote_births *births, mote_spawn_batch *batch) {
    static const mote_placement in_world = {.frame = MOTE_IN_WORLD};
    const mote_system_state *system = births->system;
    const mote_map *attributes = &system->definition->attributes;
    batch->chunk.attributes = batch->attributes[0];
    batch->chunk.attribute_count = system->pool.attributes.count;
    mote_chunk_inputs inputs;
    /* Positions are those that an operator reads by default. */
    mote_open_inputs(&inputs, &batch->chunk, &system->plan.from_scaled_world);
    birth_run run;
    begin(&run, births, batch, mote_frame_of_fields(births->effect, system, &in_world), &inputs.particles);
    for (uint32_t i = 0; i < attributes->count; i++) {
        const mote_entry *entry = &attributes->entries[i];
        const mote_formula *formula = mote_formula_of_entry(entry);
        int slot = formula ? mote_slot_of_attribute(&system->pool.attributes, entry->name, formula->width) : -1;
        if (slot < 0 || !(~births->inherited_attributes >> slot & ((1U << formula->width) - 1)))
            continue;
        inputs.particles.key = system->key;
        evaluate(&run, formula, entry->name, -MOTE_LARGEST_NUMBER, MOTE_LARGEST_NUMBER, batch->attributes + slot);
    }
}
