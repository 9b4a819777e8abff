// The body becomes a function that runs one item from one barrier to the next. It is inlined into a
// loop for each barrier, where the compiler drops what cannot be reached from there. A variable
// that lives across a barrier moves to an array with an element for each item.
#include "adapters/prelude/phases.h"

#include "util/array.h"
#include "util/tokens.h"

#define BODY_SUFFIX "__yoke_group_body"
#define MOST_BARRIERS 30 // Each costs the compiler a copy of the body.
#define MOST_DEPTH 200
#define MOST_ITEMS 1024
#define LARGEST_VARIABLE 512
// The odd lines of the cache keep the arrays from sharing its sets.
#define ARRAY_BYTES (MOST_ITEMS * LARGEST_VARIABLE + 17 * 64)

static const char type_words[] = "void char short int long float double signed unsigned _Bool "
                                 "_Complex __int128 __signed__";
static const char qualifiers[] = "const volatile restrict __restrict __restrict__ __const register "
                                 "auto inline _Atomic";
static const char lasting_words[] = "static extern typedef _Thread_local __thread";
static const char operand_words[] = "__typeof__ __typeof __attribute__ __attribute _Alignas";

struct variable {
    struct span name;
    long array; // Its number among those that are kept, or -1.
};

struct cutter {
    struct tokens tokens;
    struct token previous;
    struct text *out;
    struct span function;
    struct ARRAY_OF(struct variable) variables; // Those in scope, the innermost last.
    long arrays;
    unsigned barriers;
    unsigned depth;
    bool has_goto;
    bool is_trial;
    bool gives_up;
};

static unsigned count_tokens(struct tokens tokens, const char *end, const char *word) {
    unsigned count = 0;
    while (tokens.next < end && *tokens.next) {
        count += token_is(tokens_take_code(&tokens), word);
    }
    return count;
}

// Up to the bracket that closes the present group.
static unsigned count_in_rest(struct tokens tokens, const char *word) {
    struct tokens end = tokens;
    tokens_skip_group(&end);
    return count_tokens(tokens, end.next, word);
}

static const struct variable *find(const struct cutter *cutter, struct token name) {
    for (size_t i = cutter->variables.count; i-- > 0;) {
        if (token_equals(name, cutter->variables.items[i].name)) {
            return &cutter->variables.items[i];
        }
    }
    return NULL;
}

// In `n-->limit` there is no arrow.
static bool is_before_member(struct token token) {
    size_t dashes = 0;
    while (token.kind == TOKEN_PUNCTUATOR && token_is(token, ">") &&
           *(token.text.start - dashes - 1) == '-') {
        dashes++;
    }
    return dashes % 2 == 1 || token_is_among(token, ". struct union enum goto");
}

static void add_element(struct text *out, const struct variable *variable) {
    text_format(out, "(((__typeof__(%.*s) *)(yoke_cut_kept + %ld))[yoke_cut_index])",
                SPAN_FORMAT(variable->name), variable->array * ARRAY_BYTES);
}

static struct token peek(const struct cutter *cutter) {
    return tokens_peek_code(cutter->tokens);
}

static struct token take_as_it_is(struct cutter *cutter) {
    const char *start = cutter->tokens.next;
    struct token token = tokens_take_code(&cutter->tokens);
    text_append(cutter->out, start, (size_t)(cutter->tokens.next - start));
    cutter->gives_up |= token.kind == TOKEN_END;
    return cutter->previous = token;
}

static struct token take(struct cutter *cutter) {
    struct token token = peek(cutter);
    const struct variable *variable =
        token.kind == TOKEN_NAME && !is_before_member(cutter->previous) ? find(cutter, token)
                                                                        : NULL;
    bool is_kept = variable && variable->array >= 0;
    cutter->gives_up |= token_is(token, "group_barrier");
    if (!is_kept && !token_is(token, "__func__")) {
        return take_as_it_is(cutter);
    }
    text_append(cutter->out, cutter->tokens.next, (size_t)(token.text.start - cutter->tokens.next));
    if (is_kept) {
        add_element(cutter->out, variable);
    } else {
        text_format(cutter->out, "\"%.*s\"", SPAN_FORMAT(cutter->function));
    }
    return cutter->previous = tokens_take_code(&cutter->tokens);
}

// Stops before one of `ends` outside the brackets, of which `depth` are open. A compound literal
// has no name to keep it by.
static void take_until(struct cutter *cutter, const char *ends, long depth, bool keeps) {
    while (!cutter->gives_up && (depth > 0 || !token_is_among(peek(cutter), ends))) {
        cutter->gives_up |= keeps && token_is(cutter->previous, ")") && token_is(peek(cutter), "{");
        depth += token_nesting(take(cutter));
    }
}

static void take_group(struct cutter *cutter) {
    take(cutter);
    take_until(cutter, ") }", 0, false);
    take(cutter);
}

// Adds an expression that copies the newest variable to its array, which then stands for it.
static void keep(struct cutter *cutter, bool has_value) {
    if (cutter->variables.failed) {
        return;
    }
    struct variable *variable = &cutter->variables.items[cutter->variables.count - 1];
    variable->array = cutter->arrays++;
    text_add(cutter->out, "__builtin_memcpy((void *)&");
    add_element(cutter->out, variable);
    text_format(
        cutter->out,
        ", (const void *)&%.*s, %d * sizeof(char[sizeof %.*s <= %d ? (long)sizeof %.*s : -1]))",
        SPAN_FORMAT(variable->name), has_value, SPAN_FORMAT(variable->name), LARGEST_VARIABLE,
        SPAN_FORMAT(variable->name));
}

// Before a statement. `a * b;` would be of no use as an expression.
static bool is_declaration(const struct cutter *cutter) {
    struct tokens tokens = cutter->tokens;
    struct token first = tokens_take_code(&tokens);
    struct token second = tokens_take_code(&tokens);
    return token_is_among(first, type_words) || token_is_among(first, qualifiers) ||
           token_is_among(first, lasting_words) || token_is_among(first, operand_words) ||
           token_is_among(first, "struct union enum") ||
           (first.kind == TOKEN_NAME &&
            !token_is_among(first, "return goto sizeof __asm __asm__") &&
            (second.kind == TOKEN_NAME ||
             (token_is(second, "*") && !token_is(tokens_take_code(&tokens), "="))));
}

// After its name, within `depth` parentheses. The copy is one more declarator, since the head of a
// `for` has no room for a statement.
static void take_declarator(struct cutter *cutter, long depth, bool keeps) {
    struct span name = take_as_it_is(cutter).text;
    ARRAY_PUSH(&cutter->variables, (struct variable){name, -1});
    take_until(cutter, "= , ; __attribute__", depth, false);
    cutter->gives_up |= keeps && token_is(peek(cutter), "__attribute__");
    bool has_value = token_is(peek(cutter), "=");
    struct tokens value = cutter->tokens;
    take_until(cutter, ", ;", 0, keeps);
    if (keeps) {
        // A value that points into its own variable would not follow it to the array.
        for (struct token before = NO_TOKEN, token; value.next < cutter->tokens.next;
             before = token) {
            token = tokens_take_code(&value);
            cutter->gives_up |= token_equals(token, name) && !is_before_member(before);
        }
        text_format(cutter->out, ", *yoke_copy_%ld = ", cutter->arrays);
        keep(cutter, has_value);
    }
}

static void take_declaration(struct cutter *cutter, bool keeps) {
    bool has_type = false;
    bool has_attribute = false;
    long depth = 0;
    for (struct token next; !cutter->gives_up && !token_is(next = peek(cutter), ";");) {
        if (token_is_among(next, operand_words)) {
            bool is_type = strncmp(next.text.start, "__typeof", strlen("__typeof")) == 0;
            has_type |= is_type;
            has_attribute |= !is_type;
            take(cutter);
            take_group(cutter);
        } else if (token_is(next, "{")) {
            has_type = true;
            take_group(cutter);
        } else if (token_is_among(next, lasting_words)) {
            keeps = false;
            take(cutter);
        } else if (next.kind != TOKEN_NAME || token_is_among(next, qualifiers) ||
                   token_is_among(next, "struct union enum")) {
            depth += token_nesting(take(cutter));
        } else if (!has_type || token_is_among(next, type_words)) {
            has_type = true;
            take_as_it_is(cutter);
        } else {
            // An array's elements would not have the alignment that an attribute may ask for.
            cutter->gives_up |= keeps && has_attribute;
            take_declarator(cutter, depth, keeps);
            depth = 0;
        }
    }
    take(cutter);
}

static void take_simple_statement(struct cutter *cutter, bool keeps) {
    if (is_declaration(cutter)) {
        take_declaration(cutter, keeps);
        return;
    }
    // A declaration that looks like an expression, as `type (name);` does, then fails to compile.
    if (!token_is_among(peek(cutter),
                        "; return goto break continue _Static_assert __asm __asm__")) {
        text_add(cutter->out, " (void)0,");
    }
    take_until(cutter, ";", 0, keeps);
    take(cutter);
}

static void take_statement(struct cutter *cutter, bool keeps);

static void take_block(struct cutter *cutter) {
    size_t outer = cutter->variables.count;
    take(cutter);
    unsigned end = cutter->barriers + count_in_rest(cutter->tokens, "group_barrier");
    bool may_go_back = cutter->has_goto && end > cutter->barriers;
    while (!cutter->gives_up && !token_is(peek(cutter), "}")) {
        take_statement(cutter, cutter->barriers < end || may_go_back);
    }
    take(cutter);
    cutter->variables.count = outer;
}

// Before the parenthesis of a `for`.
static bool loop_has_barrier(const struct cutter *cutter) {
    SCOPED_TEXT(unused);
    struct cutter trial = {
        .tokens = cutter->tokens, .previous = NO_TOKEN, .out = &unused, .is_trial = true};
    take_group(&trial);
    take_statement(&trial, false);
    ARRAY_DEINIT(&trial.variables);
    return trial.barriers > 0 || trial.gives_up;
}

static void take_for(struct cutter *cutter) {
    size_t outer = cutter->variables.count;
    take(cutter);
    bool keeps = !cutter->is_trial && loop_has_barrier(cutter);
    take(cutter);
    take_simple_statement(cutter, keeps);
    take_until(cutter, ")", 0, keeps);
    take(cutter);
    take_statement(cutter, keeps);
    cutter->variables.count = outer;
}

static bool take_barrier(struct cutter *cutter) {
    struct tokens ahead = cutter->tokens;
    if (!token_is(tokens_take_code(&ahead), "yoke_group") ||
        !tokens_take_same(&ahead, "->group_barrier(yoke_item);")) {
        return false;
    }
    const char *start = cutter->tokens.next;
    text_append(cutter->out, start, (size_t)(peek(cutter).text.start - start));
    cutter->barriers++;
    text_format(cutter->out, "{ *yoke_cut_next = %u; return; yoke_phase_%u:; }", cutter->barriers,
                cutter->barriers);
    cutter->tokens = ahead;
    return true;
}

// With `keeps`, a barrier follows in the statement's scope.
static void take_statement(struct cutter *cutter, bool keeps) {
    struct tokens ahead = cutter->tokens;
    struct token first = tokens_take_code(&ahead);
    cutter->gives_up |= cutter->depth == MOST_DEPTH;
    if (cutter->gives_up || take_barrier(cutter)) {
        return;
    }
    cutter->depth++;
    if (token_is(first, "{")) {
        take_block(cutter);
    } else if (token_is(first, "for")) {
        take_for(cutter);
    } else if (token_is_among(first, "if while switch")) {
        take(cutter);
        take(cutter);
        take_until(cutter, ")", 0, keeps);
        take(cutter);
        take_statement(cutter, keeps);
        if (token_is(first, "if") && token_is(peek(cutter), "else")) {
            take(cutter);
            take_statement(cutter, keeps);
        }
    } else if (token_is(first, "do")) {
        take(cutter);
        take_statement(cutter, keeps);
        take_until(cutter, ";", 0, keeps);
        take(cutter);
    } else if (token_is(first, "__extension__")) {
        take(cutter);
        take_statement(cutter, keeps);
    } else if (token_is(first, "case") ||
               (first.kind == TOKEN_NAME && token_is(tokens_take_code(&ahead), ":"))) {
        take_as_it_is(cutter);
        take_until(cutter, ": ?", 0, false);
        cutter->gives_up |= token_is(take(cutter), "?");
        if (!token_is(peek(cutter), "}")) {
            take_statement(cutter, keeps);
        }
    } else {
        take_simple_statement(cutter, keeps);
    }
    cutter->depth--;
}

// `tokens` is before the body. It errs towards true.
static bool may_change(struct tokens tokens, struct span name) {
    struct tokens end = tokens;
    tokens_take_code(&end);
    tokens_skip_group(&end);
    struct token before = NO_TOKEN;
    while (tokens.next < end.next) {
        struct token token = tokens_take_code(&tokens);
        if (token_equals(token, name)) {
            struct tokens ahead = tokens;
            struct token after;
            while (token_is(after = tokens_take_code(&ahead), ")")) {
                if (token_is(before, "&")) {
                    return true;
                }
            }
            const char *next = after.text.start;
            bool is_followed = *next == '[' || strncmp(next, "->", 2) == 0;
            bool is_stepped = before.kind == TOKEN_PUNCTUATOR && token_is_among(before, "+ -") &&
                              before.text.start[-1] == *before.text.start;
            size_t signs = strspn(next, "+-*/%&|^<>");
            bool is_compared = next[1] == '=' && strchr("=<>", *next);
            if (!is_followed && (token_is(before, "&") || is_stepped || *next == '.' ||
                                 strncmp(next, "++", 2) == 0 || strncmp(next, "--", 2) == 0 ||
                                 (next[signs] == '=' && !is_compared))) {
                return true;
            }
        }
        before = token_is(token, "(") ? before : token;
    }
    return false;
}

// Gives the program's own parameters as a call's arguments, and keeps those that the body changes.
static void take_parameters(struct cutter *cutter, struct tokens list, struct text *arguments) {
    struct token name = NO_TOKEN;
    for (struct token token; !token_is(token = tokens_take_code(&list), "yoke_group");
         name = token) {
        if (token.kind == TOKEN_END) {
            return;
        }
        if (token_nesting(token) > 0) {
            tokens_skip_group(&list);
        } else if (token_is(token, ",")) {
            text_format(arguments, "%.*s, ", SPAN_FORMAT(name.text));
            ARRAY_PUSH(&cutter->variables, (struct variable){name.text, -1});
            if (may_change(cutter->tokens, name.text)) {
                keep(cutter, true);
                text_add(cutter->out, "; ");
            }
        }
    }
}

// Phase -1 is for items that are not all at one barrier, as when some have ended.
static void add_phase(struct text *out, struct span function, const char *arguments, int phase) {
    text_format(
        out,
        "case %d: for (size_t yoke_cut_z = 0, yoke_cut_row = 0; yoke_cut_z < yoke_cut_box.size[2]; "
        "yoke_cut_z++) "
        "for (size_t yoke_cut_y = 0; yoke_cut_y < yoke_cut_box.size[1]; yoke_cut_y++, yoke_cut_row "
        "+= yoke_cut_box.size[0]) "
        "for (size_t yoke_cut_x = 0; yoke_cut_x < yoke_cut_box.size[0]; yoke_cut_x++) { "
        "struct yoke_host_item yoke_cut_place = {{yoke_cut_x, yoke_cut_y, yoke_cut_z}}; "
        "const size_t yoke_cut_index = yoke_cut_row + yoke_cut_x; unsigned yoke_cut_next = 0; "
        "const unsigned yoke_cut_from = %d < 0 ? yoke_cut_waits[yoke_cut_index] : %du; "
        "if (%d >= 0 || yoke_cut_from > 0) %.*s_phase(%s&yoke_cut_box, &yoke_cut_place, 0, "
        "yoke_cut_from, "
        "&yoke_cut_next, yoke_cut_index, yoke_cut_kept); "
        "yoke_cut_waits[yoke_cut_index] = yoke_cut_next; yoke_cut_any |= yoke_cut_next; "
        "yoke_cut_all &= yoke_cut_next; "
        "} break; ",
        phase, phase, phase < 0 ? 0 : phase, phase, SPAN_FORMAT(function), arguments);
}

// The arrays are a parameter so that the compiler heeds their `restrict`. The note tells the
// executor to call once for a group, and how much they take.
static void add_group(const struct cutter *cutter, struct span parameters, const char *arguments) {
    struct text *out = cutter->out;
    struct span name = cutter->function;
    text_format(
        out,
        " static __attribute__((noinline)) void %.*s_phases(%.*s, char *restrict yoke_cut_kept) { "
        "const struct yoke_host_group yoke_cut_box = *yoke_group; unsigned yoke_cut_waits[%d]; "
        "int yoke_cut_phase = 0; do { unsigned yoke_cut_any = 0, yoke_cut_all = ~0u; switch "
        "(yoke_cut_phase) { ",
        SPAN_FORMAT(name), SPAN_FORMAT(parameters), MOST_ITEMS);
    for (int phase = -1; phase <= (int)cutter->barriers; phase++) {
        add_phase(out, name, arguments, phase);
    }
    text_format(out,
                "} yoke_cut_phase = yoke_cut_any == yoke_cut_all ? (int)yoke_cut_any : -1; } while "
                "(yoke_cut_phase != 0); } "
                "static inline void %.*s(%.*s) { "
                "static struct yoke_host_note yoke_note = {__func__, %ld, 0, 0}; "
                "static struct yoke_host_note *const yoke_listed "
                "__attribute__((used, section(\"yoke_notes\"))) = &yoke_note; "
                "%.*s_phases(%syoke_group, 0, 0, yoke_group->kept); }",
                SPAN_FORMAT(name), SPAN_FORMAT(parameters), cutter->arrays * ARRAY_BYTES,
                SPAN_FORMAT(name), arguments);
}

// `tokens` is after the name of a body. On success it ends after the definition.
static bool cut_kernel(struct span name, struct tokens *tokens, struct text *out) {
    struct tokens list = *tokens;
    tokens_take_code(&list);
    struct tokens body = list;
    tokens_skip_group(&body);
    struct tokens inside = body;
    if (!token_is(tokens_take_code(&inside), "{")) {
        return false;
    }
    SCOPED_TEXT(cut);
    SCOPED_TEXT(arguments);
    struct span parameters = {list.next, (size_t)(body.next - list.next) - 1};
    unsigned barriers = count_in_rest(inside, "group_barrier");
    struct cutter cutter = {.tokens = body,
                            .previous = NO_TOKEN,
                            .out = &cut,
                            .function = name,
                            .has_goto = count_in_rest(inside, "goto") > 0,
                            .gives_up = barriers > MOST_BARRIERS};
    text_format(
        &cut,
        "%.*s_phase(%.*s, const unsigned yoke_cut_from, unsigned *const yoke_cut_next, "
        "const size_t yoke_cut_index, char *const yoke_cut_kept) { switch (yoke_cut_from) { ",
        SPAN_FORMAT(name), SPAN_FORMAT(parameters));
    for (unsigned i = 1; i <= barriers; i++) {
        text_format(&cut, "case %u: goto yoke_phase_%u; ", i, i);
    }
    text_add(&cut, "} ");
    take_parameters(&cutter, list, &arguments);
    take_block(&cutter);
    text_add(&cut, " }");
    add_group(&cutter, parameters, text_string(&arguments));
    bool is_cut = !cutter.gives_up && !cutter.variables.failed && !cut.failed && !arguments.failed;
    ARRAY_DEINIT(&cutter.variables);
    if (is_cut) {
        text_append(out, cut.data, cut.size);
        *tokens = cutter.tokens;
    }
    return is_cut;
}

bool rewrite_into_phases(const char *source, struct text *rewritten) {
    const size_t suffix = strlen(BODY_SUFFIX);
    struct tokens tokens = {.next = source};
    bool has_cut = false;
    struct token token;
    do {
        token = tokens_take(&tokens);
        text_append(rewritten, token.gap.start, token.gap.length);
        bool is_cut = token.kind == TOKEN_NAME && token.text.length > suffix &&
                      memcmp(tokens.next - suffix, BODY_SUFFIX, suffix) == 0 &&
                      cut_kernel(token.text, &tokens, rewritten);
        text_append(rewritten, token.text.start, is_cut ? 0 : token.text.length);
        has_cut |= is_cut;
    } while (token.kind != TOKEN_END);
    return has_cut;
}
