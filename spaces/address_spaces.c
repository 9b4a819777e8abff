#include "spaces/address_spaces.h"

#include "spaces/parameters.h"
#include "util/numbers.h"

#include <stdlib.h>

#define MOST_OVERLOADS 256

// clang-format off
static const char preamble[] =
    "#define YOKE_OVERLOADABLE __attribute__((overloadable))\n"
    "YOKE_OVERLOADABLE char (*yoke_space_of(const volatile __private void *))[1];\n"
    "YOKE_OVERLOADABLE char (*yoke_space_of(const volatile __global void *))[2];\n"
    "YOKE_OVERLOADABLE char (*yoke_space_of(const volatile __local void *))[3];\n"
    "YOKE_OVERLOADABLE char (*yoke_space_of(const volatile __constant void *))[4];\n"
    "#define YOKE_IF_SPACE(number, value, type, otherwise) "
        "__builtin_choose_expr(sizeof *yoke_space_of(value) == number, (type *)0, otherwise)\n"
    "#define YOKE_POINTER_LIKE(value, type) __typeof__(YOKE_IF_SPACE(2, value, __global type, "
        "YOKE_IF_SPACE(3, value, __local type, YOKE_IF_SPACE(4, value, __constant type, "
        "(type *)0))))\n";
// clang-format on

static const char space_words[] = "YOKE_GLOBAL YOKE_LOCAL YOKE_CONSTANT";

// A parameter, or what comes before a function's name.
struct part {
    const char *start;
    bool is_plain_pointer;
    bool is_const;
};

// Takes up to and including a comma, or the parenthesis that ends or starts the parameters.
static struct token take_part(struct tokens *tokens, struct part *part) {
    bool has_space = false;
    *part = (struct part){.start = tokens_peek_code(*tokens).text.start};
    struct token token;
    while ((token = tokens_take_code(tokens)).kind != TOKEN_END && !token_is_among(token, ", )")) {
        has_space |= token_is_among(token, space_words);
        part->is_const |= token_is(token, "const") && !part->is_plain_pointer;
        part->is_plain_pointer |= token_is_among(token, "* [ (");
        if (token_nesting(token) > 0) {
            tokens_skip_group(tokens);
        }
    }
    part->is_plain_pointer &= !has_space;
    return token;
}

// On one line.
static void add_tokens(struct text *out, const char *start, const char *end) {
    struct tokens tokens = {.next = start, .is_within_line = true};
    for (struct token token; (token = tokens_take_code(&tokens)).text.start < end;) {
        text_format(out, "%s%.*s", token.gap.length > 0 ? " " : "", SPAN_FORMAT(token.text));
    }
}

// Takes `* name = value`, and gives the value; or an empty span, if something else follows.
static struct span take_pointer(struct tokens *tokens) {
    struct token token = tokens_take_code(tokens);
    bool is_pointer = token_is(token, "*");
    while ((token = tokens_take_code(tokens)).kind == TOKEN_NAME) {
    }
    const char *start = tokens->next;
    struct token first = tokens_peek_code(*tokens);
    while (*tokens->next && !token_is_among(tokens_peek_code(*tokens), ", ;")) {
        if (token_nesting(tokens_take_code(tokens)) > 0) {
            tokens_skip_group(tokens);
        }
    }
    is_pointer &= token_is(token, "=") && !token_is_among(first, "0 NULL");
    return (struct span){start, is_pointer ? (size_t)(tokens->next - start) : 0};
}

// `tokens` is before a statement. Takes it if it declares nothing but plain pointers with values.
static bool take_pointers(struct tokens *tokens, struct text *out) {
    struct tokens ahead = *tokens;
    struct token token;
    while ((token = tokens_peek_code(ahead)).kind == TOKEN_NAME &&
           !token_is_among(token, space_words) && !token_is_among(token, "else do return static")) {
        tokens_take_code(&ahead);
    }
    const char *type_end = ahead.next;
    SCOPED_TEXT(declarations);
    do {
        const char *star = tokens_peek_code(ahead).text.start;
        struct span value = type_end > tokens->next && token_is(tokens_peek_code(ahead), "*")
                                ? take_pointer(&ahead)
                                : (struct span){0};
        if (value.length == 0) {
            return false;
        }
        text_add(&declarations, " YOKE_POINTER_LIKE((");
        add_tokens(&declarations, value.start, ahead.next);
        text_add(&declarations, "), ");
        add_tokens(&declarations, tokens->next, type_end);
        text_format(&declarations, ") %.*s;", (int)(ahead.next - star - 1), star + 1);
    } while (token_is(tokens_take_code(&ahead), ","));
    const char *start = tokens_peek_code(*tokens).text.start;
    text_append(out, tokens->next, (size_t)(start - tokens->next));
    text_add(out, text_string(&declarations));
    out->failed |= declarations.failed;
    *tokens = ahead;
    return true;
}

static void add_body(struct tokens tokens, const char *end, struct text *out) {
    struct token previous = NO_TOKEN;
    while (tokens.next < end) {
        const char *start = tokens.next;
        struct token token = tokens_take_code(&tokens);
        text_append(out, start, (size_t)(tokens.next - start));
        if (token_is_among(token, "{ } ;") || (token_is(token, "(") && token_is(previous, "for"))) {
            while (tokens.next < end && take_pointers(&tokens, out)) {
            }
        }
        previous = token;
    }
}

// A definition or a declaration at file scope.
struct function {
    struct part parts[MAX_PARAMETERS + 1]; // The result, and then the parameters.
    size_t part_count;
    struct tokens body; // After the parameters.
    const char *end;
};

struct spaces {
    const char *names[4];
    size_t count;
    size_t writable_count;
};

static size_t choices(const struct spaces *spaces, const struct part *parameter) {
    return !parameter->is_plain_pointer ? 1
           : parameter->is_const        ? spaces->count
                                        : spaces->writable_count;
}

// A pointer that it returns is taken to be in the space of the first that it is given.
static void add_overload(const struct function *function, const struct spaces *spaces,
                         size_t number, struct text *out) {
    const struct part *parts = function->parts;
    const char *chosen[MAX_PARAMETERS + 1] = {NULL};
    for (size_t i = 1; i < function->part_count; i++) {
        chosen[i] = spaces->names[number % choices(spaces, &parts[i])];
        number /= choices(spaces, &parts[i]);
        if (!chosen[0] && parts[0].is_plain_pointer && parts[i].is_plain_pointer) {
            chosen[0] = chosen[i];
        }
    }
    text_add(out, "YOKE_OVERLOADABLE ");
    for (size_t i = 0; i < function->part_count; i++) {
        const char *end = i + 1 < function->part_count ? parts[i + 1].start : function->body.next;
        text_format(out, "%s%.*s", chosen[i] ? chosen[i] : "", (int)(end - parts[i].start),
                    parts[i].start);
    }
    add_body(function->body, function->end, out);
}

// Takes a declaration at file scope. One that is no helper gets no parameters.
static struct function take_function(struct tokens *tokens) {
    struct function function = {.parts[0].start = tokens_peek_code(*tokens).text.start,
                                .part_count = 1};
    bool has_space = false;
    bool is_helper = true;
    struct token name = NO_TOKEN;
    struct token token;
    while ((token = tokens_take_code(tokens)).kind != TOKEN_END && !token_is_among(token, "; {")) {
        has_space |= token_is_among(token, space_words);
        is_helper &= !starts_a_kernel(token) && !token_is_among(token, "= typedef _Static_assert");
        function.parts[0].is_plain_pointer |= token_is(token, "*") && !has_space;
        if (token_is(token, "(") && is_helper && !token_is(name, "__attribute__")) {
            function.part_count = 1;
            while (function.part_count < COUNT_OF(function.parts) &&
                   token_is(take_part(tokens, &function.parts[function.part_count++]), ",")) {
            }
        } else if (token_nesting(token) > 0) {
            tokens_skip_group(tokens);
        }
        function.body = *tokens;
        name = token;
    }
    if (token_is(token, "{")) {
        tokens_skip_group(tokens);
    }
    function.end = tokens->next;
    return function;
}

// The number of the line at `end`, given that at `tokens`.
static unsigned long line_at(struct tokens tokens, const char *end, unsigned long line) {
    struct token previous = NO_TOKEN;
    while (tokens.next < end) {
        struct token token = tokens_take(&tokens);
        for (const char *next = token.gap.start; next < tokens.next && next < end; next++) {
            line += *next == '\n';
        }
        if (token.directive == 3 && token_is(previous, "line")) {
            line = strtoul(token.text.start, NULL, 10) - 1;
        }
        previous = token;
    }
    return line;
}

void address_spaces_infer(const char *source, struct text *inferred) {
    struct spaces spaces = {{"", "YOKE_GLOBAL "}, 2, 2};
    if (strstr(source, "YOKE_LOCAL")) {
        spaces.names[spaces.count++] = "YOKE_LOCAL ";
        spaces.writable_count++;
    }
    if (strstr(source, "YOKE_CONSTANT")) {
        spaces.names[spaces.count++] = "YOKE_CONSTANT ";
    }
    text_add(inferred, preamble);
    unsigned long line = 1;
    for (struct tokens tokens = {.next = source}; *tokens.next;) {
        struct tokens before = tokens;
        struct function function = take_function(&tokens);
        size_t overloads = 1;
        for (size_t i = 1; i < function.part_count && overloads <= MOST_OVERLOADS; i++) {
            overloads *= choices(&spaces, &function.parts[i]);
        }
        const char *start = function.parts[0].start;
        if (overloads == 1 || overloads > MOST_OVERLOADS) {
            const char *body = function.body.next ? function.body.next : before.next;
            text_append(inferred, before.next, (size_t)(body - before.next));
            add_body(function.body.next ? function.body : before, function.end, inferred);
        } else {
            text_append(inferred, before.next, (size_t)(start - before.next));
            for (size_t number = 0; number < overloads; number++) {
                text_format(inferred, "\n#line %lu\n", line_at(before, start, line));
                add_overload(&function, &spaces, number, inferred);
            }
        }
        line = line_at(before, function.end, line);
    }
}
