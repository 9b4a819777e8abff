#include "spaces/checks.h"

#include "spaces/debugging.h"
#include "spaces/parameters.h"
#include "util/array.h"

#define MOST_NESTED_MACROS 16
#define QUOTE(...) #__VA_ARGS__
#define EXPAND_AND_QUOTE(...) QUOTE(__VA_ARGS__)

// A function that a macro defines has no record to report to. It sees the enumerator, and falls
// back on the device's own assert.
// clang-format off
static const char preamble[] =
    "typedef struct { " EXPAND_AND_QUOTE(CHECK_RECORD_FIELDS) " } yoke_record_t;\n"
    "enum { yoke_checks };\n"
    "#undef YOKE_LAST_PARAMETERS\n"
    "#define YOKE_LAST_PARAMETERS , (YOKE_GLOBAL yoke_record_t *, yoke_checks)\n"
    "#define YOKE_RECORD ((YOKE_GLOBAL yoke_record_t *)(uintptr_t)yoke_checks)\n"
    "#define YOKE_HAS_RECORD (sizeof yoke_checks == sizeof(uintptr_t))\n"
    QUOTE(
    YOKE_FUNCTION void yoke_keep_words(YOKE_GLOBAL char *to, int room, YOKE_LITERAL from) {
        for (int i = 0; i + 1 < room && from[i]; i++) {
            to[i] = from[i];
        }
    }
    YOKE_FUNCTION bool yoke_check_failed(YOKE_GLOBAL yoke_record_t *record, YOKE_LITERAL code,
                                         YOKE_LITERAL file, uint32_t line) {
    ) "\n" QUOTE( // A debugger's breakpoint goes on a function's second line.
        if (yoke_atomic_load_u32(&record->failures) != 0 ||
            yoke_atomic_exchange_u32(&record->failures, 1) != 0) {
            return false;
        }
        yoke_keep_words(record->code, sizeof record->code, code);
        yoke_keep_words(record->file, sizeof record->file, file);
        record->line = line;
        return true;
    }
    YOKE_FUNCTION YOKE_GLOBAL char *yoke_checked_element(
        YOKE_GLOBAL yoke_record_t *record, YOKE_GLOBAL char *first, int64_t size, int64_t i,
        int64_t j, int64_t k, int64_t nx, int64_t ny, int64_t nz, int64_t row, int64_t layer,
        YOKE_LITERAL name, YOKE_LITERAL file, uint32_t line) {
        const uint32_t d = i < 0 || i >= nx ? 0 : j < 0 || j >= ny ? 1 : k < 0 || k >= nz ? 2 : 3;
        if (d == 3 || !record) {
            return first + (i + j * row + k * layer) * size;
        }
        if (yoke_check_failed(record, name, file, line)) {
            record->is_index = 1;
            record->dimension = d;
            record->index = d == 0 ? i : d == 1 ? j : k;
            record->extent = d == 0 ? nx : d == 1 ? ny : nz;
        }
        return size <= (int64_t)sizeof record->scratch ? record->scratch : first;
    }) "\n"
    "#define YOKE_CHECKED_AT(view, at...) YOKE_ELEMENT(view, #view, view##_shape, at, 0, 0, ~)\n"
    "#define YOKE_ELEMENT(view, name, shape, i, j, k, rest...) (*(YOKE_TYPE_OF_VALUE(view + 0))"
        "yoke_checked_element(YOKE_RECORD, (YOKE_GLOBAL char *)view, sizeof *view, i, j, k, "
        "shape.extent[0], shape.extent[1], shape.extent[2], shape.stride[1], shape.stride[2], "
        "name, __FILE__, __LINE__))\n"
    "#define YOKE_FAIL(code) (YOKE_HAS_RECORD ? "
        "(void)yoke_check_failed(YOKE_RECORD, code, __FILE__, __LINE__) : assert(!code))\n"
    "#define YOKE_ASSERT_HERE(code, stop, test...) ((test) ? (void)0 : YOKE_FAIL(code))\n"
    "#define YOKE_ASSERT_OR_STOP(code, stop, test...) "
        "do { if (!(test)) { YOKE_FAIL(code); YOKE_UNPACK stop; } } while (0)\n"
    // NDEBUG is looked at where the assert is, since it may be defined under a condition.
    "#define YOKE_WITHOUT_NDEBUG ~, YOKE_LIVE\n"
    "#define YOKE_LIVE(how, rest...) how(rest)\n"
    "#define YOKE_DEAD(rest...) ((void)0)\n"
    "#define YOKE_SECOND(first, second, rest...) second\n"
    "#define YOKE_SECOND_OF(list...) YOKE_SECOND(list)\n"
    "#define YOKE_ASSERT(how, stop, test...) "
        "YOKE_SECOND_OF(YOKE_PASTE(YOKE_WITHOUT_, NDEBUG), YOKE_DEAD, ~)(how, #test, stop, test)\n";
// clang-format on

// A function or a macro of the source.
struct definition {
    struct span name;
    struct span code;
    bool is_macro;
    bool has_parameters;
    bool reports;
};

struct definitions ARRAY_OF(struct definition);

// `tokens` is after `token`.
static bool is_use(struct token token, struct tokens tokens, const char *name) {
    return token.directive != 3 && token_is(token, name) && token_is(tokens_take(&tokens), "(");
}

static bool is_check(struct token token, struct tokens tokens) {
    return is_use(token, tokens, "assert") || (is_debugging() && is_use(token, tokens, "yoke_at"));
}

enum asserts {
    NO_ASSERTS,
    DEAD_ASSERTS, // NDEBUG is surely defined at each.
    LIVE_ASSERTS,
    OWN_ASSERTS, // The source has a macro of that name.
};

static enum asserts read_asserts(const char *source) {
    struct tokens tokens = {.next = strstr(source, "assert") ? source : ""};
    struct token previous = NO_TOKEN;
    enum asserts found = NO_ASSERTS;
    long depth = 0;
    bool is_off = false;
    for (struct token token; (token = tokens_take(&tokens)).kind != TOKEN_END; previous = token) {
        if (token.directive == 2) {
            depth += token_is_among(token, "if ifdef ifndef") - token_is(token, "endif");
        } else if (token.directive == 3 && token_is(previous, "define")) {
            is_off |= depth == 0 && token_is(token, "NDEBUG");
            found = token_is(token, "assert") ? OWN_ASSERTS : found;
        } else if (token.directive == 3 && token_is(previous, "undef")) {
            is_off &= !token_is(token, "NDEBUG");
        } else if (is_use(token, tokens, "assert") && found < LIVE_ASSERTS) {
            found = is_off ? DEAD_ASSERTS : LIVE_ASSERTS;
        }
    }
    return found;
}

static bool has_checked_index(const char *source) {
    struct tokens tokens = {.next = is_debugging() ? source : ""};
    for (struct token token; (token = tokens_take(&tokens)).kind != TOKEN_END;) {
        if (is_use(token, tokens, "yoke_at")) {
            return true;
        }
    }
    return false;
}

bool checks_are_in(const char *source) {
    return read_asserts(source) == LIVE_ASSERTS || has_checked_index(source);
}

static const struct definition *find(const struct definitions *definitions, struct token name) {
    ARRAY_FOR_EACH(definition, definitions) {
        if (token_equals(name, definition->name)) {
            return definition;
        }
    }
    return NULL;
}

static void read_macros(const char *source, struct definitions *definitions) {
    struct tokens tokens = {.next = source};
    struct token previous = NO_TOKEN;
    for (struct token token; (token = tokens_take(&tokens)).kind != TOKEN_END; previous = token) {
        if (token.directive == 3 && token_is(previous, "define")) {
            struct definition macro = {token.text, {tokens.next, 0}, .is_macro = true};
            for (struct tokens ahead = tokens; tokens_take(&ahead).directive > 3;) {
                macro.code.length = (size_t)(ahead.next - tokens.next);
            }
            ARRAY_PUSH(definitions, macro);
        }
    }
}

// `tokens` is after the parenthesis of a function's parameters. Takes a lone `void`.
static bool take_no_parameters(struct tokens *tokens) {
    struct tokens ahead = *tokens;
    struct token first = tokens_take_code(&ahead);
    if (token_is(first, "void") && token_is(tokens_peek_code(ahead), ")")) {
        *tokens = ahead;
        return true;
    }
    return token_is(first, ")");
}

static void read_functions(const char *source, struct definitions *definitions) {
    struct tokens tokens = {.next = source};
    struct token name = NO_TOKEN;
    for (struct token token; (token = tokens_take_code(&tokens)).kind != TOKEN_END; name = token) {
        if (token_nesting(token) <= 0) {
            continue;
        }
        bool has_parameters = !take_no_parameters(&tokens);
        tokens_skip_group(&tokens);
        const struct definition *known = find(definitions, name);
        if (token_is(token, "(") && token_is(tokens_peek_code(tokens), "{") &&
            name.kind == TOKEN_NAME && !starts_a_kernel(name) && !token_is(name, "__attribute__") &&
            !(known && known->is_macro)) {
            const char *start = tokens.next;
            tokens_take_code(&tokens);
            tokens_skip_group(&tokens);
            ARRAY_PUSH(definitions, (struct definition){name.text,
                                                        {start, (size_t)(tokens.next - start)},
                                                        .has_parameters = has_parameters});
        }
    }
}

static bool reports(const struct definitions *definitions, struct token name) {
    bool does = false;
    ARRAY_FOR_EACH(definition, definitions) {
        does |= definition->reports && token_equals(name, definition->name);
    }
    return does;
}

// Those with a check, and all that lead to them.
static void find_reporters(struct definitions *definitions) {
    for (bool has_grown = true; has_grown;) {
        has_grown = false;
        ARRAY_FOR_EACH(definition, definitions) {
            struct tokens tokens = {.next = definition->code.start, .is_within_line = true};
            const char *end = tokens.next + definition->code.length;
            while (!definition->reports && tokens.next < end) {
                struct token token = tokens_take(&tokens);
                definition->reports = is_check(token, tokens) || reports(definitions, token);
                has_grown |= definition->reports;
            }
        }
    }
}

// Where the rewriting is.
struct place_in_source {
    struct token previous; // Of the code, not the directives.
    long depth;
    const char *declaration; // Where the present one at file scope starts.
    struct text stop;        // What leaves the present function, or nothing.
    bool return_ends_a_turn;
};

// Zero, of the type that the declaration starts with. A macro there may stand for more than a type.
static void choose_result(const struct definitions *definitions, struct token function,
                          struct place_in_source *at) {
    SCOPED_TEXT(type);
    struct tokens tokens = {.next = at->declaration, .is_within_line = true};
    for (struct token token;
         (token = tokens_take_code(&tokens)).text.start < function.text.start;) {
        if (find(definitions, token) || token_nesting(token) != 0) {
            return;
        }
        if (!token_is_among(token, "YOKE_FUNCTION YOKE_OVERLOADABLE static inline")) {
            text_format(&type, " %.*s", SPAN_FORMAT(token.text));
        }
    }
    bool is_void = strcmp(text_string(&type), " void") == 0;
    text_format(&at->stop, is_void ? "return" : "return YOKE_ZERO(%s)", text_string(&type));
    at->stop.failed |= type.failed;
}

// An item that left such code would miss a barrier. Macros are followed only so deep, since they
// may form a circle.
static bool has_barrier(const struct definitions *definitions, struct tokens tokens,
                        const char *end, unsigned depth) {
    bool has = depth == MOST_NESTED_MACROS;
    while (!has && tokens.next < end) {
        struct token token = tokens_take(&tokens);
        const struct definition *macro = find(definitions, token);
        has = token_is_among(token, "yoke_group_barrier yoke_grid_barrier") ||
              (macro && macro->is_macro &&
               has_barrier(definitions, (struct tokens){macro->code.start, true, 0},
                           macro->code.start + macro->code.length, depth + 1));
    }
    return has;
}

// `tokens` is after `assert`, and ends after its parenthesis. Only a statement can stop its item.
static void add_assert(struct tokens *tokens, bool is_in_macro, const struct place_in_source *at,
                       struct text *out) {
    struct token open = tokens_take(tokens);
    struct tokens ahead = *tokens;
    tokens_skip_group(&ahead);
    const char *stop = at->return_ends_a_turn ? "return" : text_string(&at->stop);
    bool stops = *stop && !is_in_macro && token_is_among(at->previous, "; { } ) else") &&
                 token_is(tokens_take_code(&ahead), ";");
    text_format(out, "YOKE_ASSERT%.*s(%s, (%s), ", SPAN_FORMAT(open.gap),
                stops ? "YOKE_ASSERT_OR_STOP" : "YOKE_ASSERT_HERE", stops ? stop : "");
    out->failed |= at->stop.failed;
}

// The parentheses keep the function's macro away, and leave its name for a debugger.
static void add_declarator(struct token name, struct tokens *tokens, struct text *out) {
    struct token open = tokens_take(tokens);
    text_format(out, "(%.*s)%.*s(YOKE_GLOBAL yoke_record_t *yoke_checks%s", SPAN_FORMAT(name.text),
                SPAN_FORMAT(open.gap), take_no_parameters(tokens) ? "" : ", ");
}

static void follow(struct token token, struct tokens tokens, const struct definitions *definitions,
                   struct place_in_source *at) {
    // The barriers of a loop's reductions come after the turn.
    if (token.directive == 3 && token_is(token, "return")) {
        const char *end = strstr(tokens.next, "#undef return");
        at->return_ends_a_turn = end && !has_barrier(definitions, tokens, end, 0);
    }
    if (token.directive > 0) {
        return;
    }
    if (at->depth == 0 && starts_a_kernel(token)) {
        struct tokens end = tokens;
        for (int group = 0; group < 2; group++) {
            tokens_take_code(&end);
            tokens_skip_group(&end);
        }
        text_add(&at->stop, has_barrier(definitions, tokens, end.next, 0) ? "" : "return");
    }
    at->depth += token_nesting(token);
    at->previous = token;
    if (at->depth == 0 && token_is_among(token, "; }")) {
        at->declaration = tokens.next;
        text_deinit(&at->stop);
    }
}

static void rewrite(const char *source, const struct definitions *definitions, struct text *out) {
    bool has_own_assert = read_asserts(source) == OWN_ASSERTS;
    struct place_in_source at = {.previous = NO_TOKEN, .declaration = source};
    struct tokens tokens = {.next = source};
    struct token token;
    do {
        token = tokens_take(&tokens);
        text_append(out, token.gap.start, token.gap.length);
        bool is_declared = token.directive == 0 && at.depth == 0 && reports(definitions, token) &&
                           !find(definitions, token)->is_macro &&
                           token_is(tokens_peek_code(tokens), "(");
        if (is_declared) {
            choose_result(definitions, token, &at);
            add_declarator(token, &tokens, out);
            at.depth++;
        } else if (!has_own_assert && is_use(token, tokens, "assert")) {
            add_assert(&tokens, token.directive > 0, &at, out);
            at.depth += token.directive == 0;
        } else if (is_debugging() && is_use(token, tokens, "yoke_at")) {
            text_add(out, "YOKE_CHECKED_AT");
        } else {
            text_append(out, token.text.start, token.text.length);
        }
        follow(token, tokens, definitions, &at);
    } while (token.kind != TOKEN_END);
    text_deinit(&at.stop);
}

void checks_add(const char *source, struct text *checked) {
    enum asserts asserts = read_asserts(source);
    text_add(checked, asserts == OWN_ASSERTS ? "#undef assert\n" : "");
    if (!checks_are_in(source)) {
        text_add(checked, asserts == DEAD_ASSERTS
                              ? "#undef assert\n#define assert(test...) ((void)0)\n"
                              : "");
        text_add(checked, source);
        return;
    }
    SCOPED_ARRAY struct definitions definitions = {0};
    text_add(checked, preamble);
    read_macros(source, &definitions);
    read_functions(source, &definitions);
    find_reporters(&definitions);
    ARRAY_FOR_EACH(function, &definitions) {
        if (function->reports && !function->is_macro) {
            text_format(checked,
                        function->has_parameters ? "#define %.*s(rest...) %.*s(YOKE_RECORD, rest)\n"
                                                 : "#define %.*s() %.*s(YOKE_RECORD)\n",
                        SPAN_FORMAT(function->name), SPAN_FORMAT(function->name));
        }
    }
    rewrite(source, &definitions, checked);
    checked->failed |= definitions.failed;
}
