#include "adapters/prelude/rewrite.h"

#include "adapters/prelude/includes.h"
#include "util/array.h"
#include "util/tokens.h"

static void add_span(struct text *text, struct span span) {
    text_append(text, span.start, span.length);
}

// A second l can only be in a number's suffix.
static void add_number(struct text *text, struct span number) {
    for (size_t i = 0; i < number.length; i++) {
        if (i == 0 || (number.start[i] | ' ') != 'l' || number.start[i] != number.start[i - 1]) {
            text_append(text, number.start + i, 1);
        }
    }
}

void rewrite_for_opencl_c(const char *source, struct text *rewritten) {
    struct tokens tokens = {.next = source};
    bool has_long = false;
    bool was_in_directive = false;
    struct token token;
    do {
        token = tokens_take(&tokens);
        add_span(rewritten, token.gap);
        bool is_long = token_is(token, "long");
        // The type that ends a directive does not go on in the next line.
        has_long &= token.directive > 0 || !was_in_directive;
        was_in_directive = token.directive > 0;
        if (token.kind == TOKEN_NUMBER) {
            add_number(rewritten, token.text);
        } else if (!is_long || !has_long) {
            add_span(rewritten, token.text);
        }
        has_long =
            is_long || (has_long && token_is_among(token, "int signed unsigned const volatile"));
    } while (token.kind != TOKEN_END);
}

void rewrite_all_for_opencl_c(const char *source, const char *const *options,
                              struct text *rewritten) {
    SCOPED_TEXT(whole);
    includes_insert(source, options, &whole);
    rewrite_for_opencl_c(text_string(&whole), rewritten);
    rewritten->failed |= whole.failed;
}

#define ARRAY_PREFIX "yoke_array_"

struct local_array {
    struct span name;
    long depth; // Of the block that declares it.
};

struct local_arrays ARRAY_OF(struct local_array);

// After `sizeof`. Takes the operand if it is one of the arrays, and gives its name.
static const struct span *take_array(struct tokens *tokens, const struct local_arrays *arrays) {
    struct tokens ahead = *tokens;
    struct token name = tokens_take_code(&ahead);
    long open = 0;
    for (; token_is(name, "("); open++) {
        name = tokens_take_code(&ahead);
    }
    while (open > 0 && token_is(tokens_take_code(&ahead), ")")) {
        open--;
    }
    if (open > 0 || token_is_among(tokens_peek_code(ahead), "[ .") ||
        strncmp(tokens_peek_code(ahead).text.start, "->", 2) == 0) {
        return NULL;
    }
    ARRAY_FOR_EACH(array, arrays) {
        if (token_equals(name, array->name)) {
            *tokens = ahead;
            return &array->name;
        }
    }
    return NULL;
}

void rewrite_for_host(const char *source, struct text *rewritten) {
    SCOPED_ARRAY struct local_arrays arrays = {0};
    struct tokens tokens = {.next = source};
    long depth = 0;
    struct token token;
    do {
        token = tokens_take(&tokens);
        add_span(rewritten, token.gap);
        depth += token.directive > 0 ? 0 : token_nesting(token);
        while (arrays.count > 0 && arrays.items[arrays.count - 1].depth > depth) {
            arrays.count--;
        }
        size_t prefix = strlen(ARRAY_PREFIX);
        if (token.kind == TOKEN_NAME && strncmp(token.text.start, ARRAY_PREFIX, prefix) == 0) {
            struct span name = {token.text.start + prefix, token.text.length - prefix};
            ARRAY_PUSH(&arrays, (struct local_array){name, depth});
        }
        const struct span *name = token_is(token, "sizeof") ? take_array(&tokens, &arrays) : NULL;
        if (name) {
            // An inner block may have another variable of that name.
            text_format(rewritten,
                        "_Generic((__typeof__(%.*s) *)0, __typeof__(((" ARRAY_PREFIX
                        "%.*s *)0)->address): "
                        "sizeof *((" ARRAY_PREFIX "%.*s *)0)->whole, default: ",
                        SPAN_FORMAT(*name), SPAN_FORMAT(*name), SPAN_FORMAT(*name));
        }
        text_append(rewritten, token.text.start, (size_t)(tokens.next - token.text.start));
        text_add(rewritten, name ? ")" : "");
    } while (token.kind != TOKEN_END);
    rewritten->failed |= arrays.failed;
}
