// Reads PTX text, as far as Yoke needs to. The text ends with a zero byte, may hold anything, and
// outlives the spans that point into it.
#ifndef YOKE_CUDA_PTX_H
#define YOKE_CUDA_PTX_H

#include "util/array.h"
#include "util/span.h"

#include <string.h>

// Takes a word, a directive, a string or one other character, after any spaces and comments. An
// opcode keeps its modifiers, as in "ld.global.u32". Empty at the end of the text.
struct span ptx_take_token(const char **text);

static inline bool ptx_starts_with(struct span token, const char *prefix) {
    return token.length >= strlen(prefix) && memcmp(token.start, prefix, strlen(prefix)) == 0;
}

static inline bool ptx_is(struct span token, const char *word) {
    return token.length == strlen(word) && ptx_starts_with(token, word);
}

static inline bool ptx_contains(struct span whole, const char *part) {
    return memmem(whole.start, whole.length, part, strlen(part)) != NULL;
}

struct ptx_function {
    bool is_kernel;
    struct span name; // The parameters and the directives lie between it and the body.
    struct span body; // Between the braces.
};

// Takes the next function that has a body. False at the end of the text.
bool ptx_take_function(const char **text, struct ptx_function *function);

// An instruction, or a label.
struct ptx_statement {
    struct span whole;
    struct span label;
    struct span guard; // The predicate after "@" or "@!".
    bool is_negated;
    struct span opcode;
    struct span operands[3]; // The first words after it, without their brackets.
};

struct ptx_statements ARRAY_OF(struct ptx_statement);

// Appends those of the body. Directives are left out.
void ptx_read_statements(struct span body, struct ptx_statements *statements);

#endif
