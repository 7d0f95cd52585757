#ifndef MOTE_ASSEMBLE_H
#define MOTE_ASSEMBLE_H

#include "protocol/language/graph.h"

/* Appends bytecode for the part of the graph that `result` needs. False when that takes more registers, constants or
 * attributes than code may have. When memory runs out, `code` has failed. */
bool mote_assemble(mote_graph *graph, mote_value result, mote_buffer *code);

#endif
