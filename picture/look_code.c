#include "picture/look_code.h"

#include "engine/bytecode/instructions.h"

/* Each corner of a sprite runs them all. */
#define MOST_INSTRUCTIONS 256

/* A, B and C stand for the operands. */
static const char *const operations[MOTE_OPERATION_COUNT] = {
    [MOTE_OP_ADD] = "A+B",
    [MOTE_OP_SUBTRACT] = "A-B",
    [MOTE_OP_MULTIPLY] = "A*B",
    [MOTE_OP_DIVIDE] = "A/B",
    [MOTE_OP_ADD_PRODUCT] = "A*B+C",
    [MOTE_OP_PRODUCT_LESS] = "A*B-C",
    [MOTE_OP_SQUARES] = "A*A+B*B+C*C",
    [MOTE_OP_MIN] = "B<A?B:A",
    [MOTE_OP_MAX] = "A<B?B:A",
    [MOTE_OP_LESS] = "float(A<B)",
    [MOTE_OP_AT_MOST] = "float(A<=B)",
    [MOTE_OP_EQUAL] = "float(A==B)",
    [MOTE_OP_SELECT] = "abs(A)>0.?B:C",
    [MOTE_OP_ABS] = "abs(A)",
    [MOTE_OP_FLOOR] = "floor(A)",
    [MOTE_OP_FRACT] = "fract(A)",
    [MOTE_OP_MOD] = "any_mod(A,B)",
    [MOTE_OP_SQRT] = "sqrt(A)",
    [MOTE_OP_SIN_TURNS] = "any_sin_turns(A)",
    [MOTE_OP_ATAN2] = "any_atan2(A,B)",
    [MOTE_OP_EXP2] = "exp2(A)",
    [MOTE_OP_LOG2] = "log2(A)",
    [MOTE_OP_POW] = "any_pow(A,B)",
};

/* By mote_formula_input. */
static const char *const inputs[MOTE_INPUT_ATTRIBUTE] = {"p.x", "p.y", "p.z",  "v.x",  "v.y",
                                                         "v.z", "age", "life", "heat", "energy"};

typedef struct {
    mote_look_code *code;
    const mote_prepared_formula *formula;
    uint32_t room; /* for numbers */
    bool has_failed;
    /* 1 + the place among the numbers of each uniform register that has one, and of each varying register the
     * instruction that last wrote it. */
    uint16_t places[MOTE_FIRST_INPUT];
} translation;

static void put(translation *to, const char *text) {
    while (*text)
        mote_put_u8(&to->code->text, (uint8_t)*text++);
}

static void put_whole(translation *to, uint32_t number) {
    if (number >= 10)
        put_whole(to, number / 10);
    mote_put_u8(&to->code->text, (uint8_t)('0' + number % 10));
}

static uint16_t add_number(translation *to, float number) {
    mote_look_code *code = to->code;
    to->has_failed |= code->number_count >= to->room;
    if (!to->has_failed)
        code->numbers[code->number_count++] = number;
    return (uint16_t)code->number_count;
}

static void put_component(translation *to, uint32_t index) {
    put(to, (const char[]){'.', "xyzw"[index % 4], 0});
}

static void put_number(translation *to, uint32_t place) {
    put(to, "u(");
    put_whole(to, (place - 1) / 4);
    put(to, ")");
    put_component(to, place - 1);
}

static void put_attribute(translation *to, int slot) {
    mote_look_code *code = to->code;
    if (slot < 0) {
        put(to, "0.");
        return;
    }
    uint32_t index = 0;
    while (index < code->attribute_count && code->slots[index] != slot)
        index++;
    to->has_failed |= index == MOTE_LOOK_CODE_ATTRIBUTES;
    if (index == code->attribute_count && !to->has_failed)
        code->slots[code->attribute_count++] = (uint8_t)slot;
    put(to, "own");
    put_component(to, index);
}

static void put_operand(translation *to, uint32_t operand) {
    if (operand < MOTE_FIRST_VARYING) {
        if (!to->places[operand])
            to->places[operand] = add_number(to, to->formula->uniforms[operand]);
        put_number(to, to->places[operand]);
    } else if (operand < MOTE_FIRST_INPUT) {
        put(to, "t");
        put_whole(to, to->places[operand]);
    } else if (operand >= MOTE_FIRST_INPUT + MOTE_INPUT_ATTRIBUTE) {
        put_attribute(to, to->formula->attribute_slots[operand - MOTE_FIRST_INPUT - MOTE_INPUT_ATTRIBUTE]);
    } else {
        put(to, inputs[operand - MOTE_FIRST_INPUT] ? inputs[operand - MOTE_FIRST_INPUT] : "0.");
    }
}

static void put_instruction(translation *to, const mote_instruction *instruction, uint16_t index) {
    const char *pattern = operations[instruction->operation];
    put(to, "float t");
    put_whole(to, index);
    put(to, "=");
    if (instruction->operation == MOTE_OP_RANDOM) {
        put(to, "randomOf(id,");
        put_whole(to, instruction->from[0]);
        pattern = "u)";
    }
    to->has_failed |= !pattern;
    for (; pattern && *pattern; pattern++)
        if (*pattern >= 'A' && *pattern <= 'C')
            put_operand(to, instruction->from[*pattern - 'A']);
        else
            mote_put_u8(&to->code->text, (uint8_t)*pattern);
    put(to, ";");
    to->places[instruction->to] = index;
}

static void put_formula(translation *to, const mote_look_formula *formula) {
    mote_code_parts parts = mote_code_parts_of(formula->prepared.code);
    to->has_failed |= parts.end - parts.particle > MOST_INSTRUCTIONS;
    put(to, "{");
    for (const mote_instruction *next = parts.particle; next < parts.end && !to->has_failed; next++)
        put_instruction(to, next, (uint16_t)(next - parts.particle));
    uint32_t most = add_number(to, formula->most);
    put(to, formula->part == MOTE_LOOK_SIZE ? "size*=float(" : "color*=vec4(");
    for (uint32_t i = 0; i < parts.header->type; i++) {
        put(to, i ? ",kept(" : "kept(");
        put_operand(to, parts.header->results[i]);
        put(to, ",");
        put_number(to, most);
        put(to, ")");
    }
    put(to, ");}");
}

/* The first twelve numbers take a place from the system's space to the formulas' own: each axis, then a part of the
 * origin. */
static void add_frame(translation *to, const mote_view *view) {
    mote_frame frame = view->local ? mote_frame_identity() : view->scope.frame;
    mote_vec3 origin = view->local ? frame.origin : mote_sub(frame.origin, view->origin);
    for (int axis = 0; axis < 3; axis++) {
        for (int part = 0; part < 3; part++)
            add_number(to, (&frame.axis[axis].x)[part] / frame.scale);
        add_number(to, (&origin.x)[axis]);
    }
}

void mote_look_code_clear(mote_look_code *code) {
    mote_buffer_clear(&code->text);
    code->number_count = code->attribute_count = 0;
    mote_zero(code->slots, sizeof code->slots);
}

bool mote_look_code_add(mote_look_code *code, const mote_view *view, const mote_look_formula *formula) {
    uint32_t size = code->text.size, numbers = code->number_count, attributes = code->attribute_count;
    translation to = {code, &formula->prepared, .room = (MOTE_BATCH_KEYS - mote_look_key_count(view->look)) * 8};
    code->text.size -= size > 0;
    if (!size)
        add_frame(&to, view);
    put_formula(&to, formula);
    mote_put_u8(&code->text, 0);
    if (!to.has_failed && !code->text.failed)
        return true;
    code->text.size = size, code->number_count = numbers, code->attribute_count = attributes;
    if (size)
        code->text.data[size - 1] = 0;
    return false;
}

const char *mote_look_code_finish(const mote_look_code *code, mote_batch_uniforms *uniforms) {
    for (size_t i = 0; i < code->number_count; i += 4)
        mote_copy((char *)(uniforms + 1) - (i + 4) * sizeof(float), code->numbers + i, 4 * sizeof(float));
    return code->text.size ? (const char *)code->text.data : NULL;
}
