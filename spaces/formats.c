#include "spaces/formats.h"

#include "util/tokens.h"

// The literal keeps its length, with spaces after it.
static void shorten_lengths(char *literal, size_t length) {
    const char *end = literal + length;
    char *to = literal;
    bool is_in_conversion = false;
    for (const char *from = literal; from < end; from++) {
        if (is_in_conversion && *from == 'l' && from[1] == 'l') {
            continue;
        }
        *to++ = (char)(is_in_conversion && strchr("jtz", *from) ? 'l' : *from);
        is_in_conversion =
            is_in_conversion ? strchr("-+ #.*0123456789", *from) != NULL : *from == '%';
    }
    memset(to, ' ', (size_t)(end - to));
}

void formats_make_portable(char *source) {
    struct tokens tokens = {.next = strstr(source, "printf") ? source : ""};
    bool is_in_format = false;
    for (struct token token; (token = tokens_take(&tokens)).kind != TOKEN_END;) {
        is_in_format = token_is(token, "printf") || (is_in_format && !token_is_among(token, ", )"));
        if (is_in_format && *token.text.start == '"') {
            shorten_lengths(source + (token.text.start - source), token.text.length);
        }
    }
}
