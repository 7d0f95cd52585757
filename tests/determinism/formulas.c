/* Prints an effect whose particles' attributes are set by seeded random formulas, so that every result is hashed. */
#include <stdio.h>

#include "tests/support/random_formulas.h"

#define SYSTEMS 40
/* Four numbers and four vectors fill a system's attributes. */
#define FORMULAS_EACH 8

static void print_attributes(uint32_t system, bool at_birth) {
    for (uint32_t i = 0; i < FORMULAS_EACH; i++) {
        uint32_t seed = system * FORMULAS_EACH + i;
        char text[1024];
        test_formula_text(&(test_formula){seed, i % 2, seed % 5 != 0, .is_wild = system % 2}, text, sizeof text);
        printf("%s\"a%u\": \"%s\"", i ? ", " : "", i, !at_birth ? text : i % 2 ? "=vec3(0)" : "=0");
    }
}

int main(void) {
    printf("{\"params\": {\"power\": {\"value\": 0.7}}, \"systems\": {");
    for (uint32_t system = 0; system < SYSTEMS; system++) {
        printf("%s\n\"s%u\": {\"emitters\": {\"e\": {\"rate\": 13, \"life\": 2, \"spread\": 180, \"speed\": \"=%s * "
               "random()\"}},\n",
               system ? "," : "", system, system % 4 == 1 ? "1e6" : "3");
        printf("\"attributes\": {");
        print_attributes(system, true);
        printf("},\n\"operators\": {\"o\": {\"type\": \"formula\", \"set\": {");
        print_attributes(system, false);
        printf("}}}}");
    }
    printf("}}\n");
    return fflush(stdout) != 0;
}
