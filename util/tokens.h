// Reads C source a token at a time, before any preprocessing. Comments count as white space, and a
// punctuator is one character. Any text can be read. Tokens point into it.
#ifndef YOKE_UTIL_TOKENS_H
#define YOKE_UTIL_TOKENS_H

#include "util/span.h"

#include <string.h>

enum token_kind {
    TOKEN_END,
    TOKEN_NAME,
    TOKEN_NUMBER,
    TOKEN_QUOTED,
    TOKEN_PUNCTUATOR,
};

struct token {
    enum token_kind kind;
    struct span text;
    struct span gap;    // What lies between the token before and this one.
    unsigned directive; // 1 for the # that starts a directive, 2 for its name, and so on; else 0.
};

// For a variable that has not been given one yet.
#define NO_TOKEN ((struct token){.text = {"", 0}})

// Starts as {text}. A copy reads on from the same place.
struct tokens {
    const char *next;
    bool is_within_line;
    unsigned directive;
};

struct token tokens_take(struct tokens *tokens);
// The next token that is no part of a directive.
struct token tokens_take_code(struct tokens *tokens);
// Takes code up to and including the bracket that closes one which has just been taken.
void tokens_skip_group(struct tokens *tokens);
// Whether the next tokens are those of `code`. Takes them, up to the first that differs.
bool tokens_take_same(struct tokens *tokens, const char *code);

static inline struct token tokens_peek_code(struct tokens tokens) {
    return tokens_take_code(&tokens);
}

static inline bool token_equals(struct token token, struct span text) {
    return token.text.length == text.length &&
           memcmp(token.text.start, text.start, text.length) == 0;
}

static inline bool token_is(struct token token, const char *word) {
    return token_equals(token, (struct span){word, strlen(word)});
}

// `words` has one space between each two.
bool token_is_among(struct token token, const char *words);

// 1 for an opening bracket of any kind, -1 for a closing one, and else 0.
int token_nesting(struct token token);

#endif
