// Writes what a loop's kernel has around the program's own code: which turns each item runs, and
// how their results are combined. Keeps no state.
//
// On a CPU, each item runs a contiguous share of the range. On a GPU, a plain loop has an item for
// each index, and one with results strides over the range.
#ifndef YOKE_SPACES_LOOP_TEXT_H
#define YOKE_SPACES_LOOP_TEXT_H

#include "spaces/names.h"
#include "spaces/results.h"

// After the call's arguments, a kernel takes its bounds. With results, there follows this, up to
// the last of its destinations; then, with results or teams on a GPU, local memory for its cells.
// Addresses are numbers here, since a struct that is passed by value holds no pointer.
struct relay {
    uint64_t records; // Where each group leaves its own, or 0.
    // Unless the count is negative, the launch has one group and no turns, and folds these records.
    uint64_t earlier;
    int64_t earlier_count;
    // For SHARING_BY_CHUNK: the turns of a group, and a byte for each turn of the loop.
    int64_t chunk_length;
    uint64_t marks;
    uint64_t destinations[MAX_ARGUMENTS]; // Of each result, if it is left in the place.
};

// The bytes of cells for each item of a group on a GPU.
size_t loop_text_cell_size(const struct recipe *recipe);
// How many parameters the loop needs room for besides the call's.
size_t loop_text_parameters(const struct recipe *recipe);

struct loop_text {
    FILE *out;
    const struct recipe *recipe;
    const struct names *names;
    bool for_cpu;
};

// In order: macros; up to the kernel's name; after the call's parameters, up to a turn; after the
// turn. The third gives an expression for each of the turn's indices, from its range's first.
void loop_text_define(const struct loop_text *text);
void loop_text_declare(const struct loop_text *text, const char *kernel);
const char *const *loop_text_open(const struct loop_text *text);
void loop_text_close(const struct loop_text *text);

#endif
