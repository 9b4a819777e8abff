#include "spaces/program_macros.h"

#include "spaces/scalar.h"
#include "util/numbers.h"
#include "util/tokens.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <yoke/sources.h>

const char *text_as_expanded(const char *text) {
    const char *mark = strchrnul(text, '\n');
    const char *end = *mark ? strchr(mark + 1, '\n') : NULL;
    size_t length = strlen(YOKE_EXPANSION_MARK_);
    return end && !end[1] && strncmp(mark, YOKE_EXPANSION_MARK_, length) == 0 ? mark + length
                                                                              : NULL;
}

struct span text_as_written(const char *text) {
    return (struct span){text, text_as_expanded(text) ? strcspn(text, "\n") : strlen(text)};
}

static const struct {
    const char *expanded;
    const char *portable;
} library_names[] = {
    {"_Bool", "bool"},
    {"((void *)0)", "NULL"},
    {"__null", "NULL"},
    {"__builtin_inff()", "INFINITY"},
    {"__builtin_huge_val()", "(double)INFINITY"},
    {"__builtin_nanf(\"\")", "NAN"},
    {"__builtin_isfinite", "isfinite"},
    {"__builtin_isinf_sign", "isinf"},
    {"__builtin_isnan", "isnan"},
    {"__builtin_signbit", "signbit"},
    {"((double)1.79769313486231570814527423731704357e+308L)", "DBL_MAX"},
    {"((double)2.22507385850720138309023271733240406e-308L)", "DBL_MIN"},
    {"((double)2.22044604925031308084726333618164062e-16L)", "DBL_EPSILON"},
};

void restore_library_names(const char *code, struct text *restored) {
    struct tokens tokens = {.next = code};
    struct token token;
    do {
        struct tokens before = tokens;
        token = tokens_take(&tokens);
        struct span word = token.text;
        for (size_t i = 0; i < COUNT_OF(library_names); i++) {
            struct tokens ahead = before;
            if (tokens_take_same(&ahead, library_names[i].expanded)) {
                word = span_of(library_names[i].portable);
                tokens = ahead;
            }
        }
        text_append(restored, token.gap.start, token.gap.length);
        if (token_is(token, "__assert_fail") && token_is(tokens_take(&tokens), "(")) {
            struct span test = tokens_take(&tokens).text;
            text_format(restored, "assert(!%.*s)", SPAN_FORMAT(test));
            // A definition's tokens are a directive's, which tokens_skip_group passes over.
            for (long depth = 1; depth > 0 && *tokens.next;) {
                depth += token_nesting(tokens_take(&tokens));
            }
        } else {
            text_append(restored, word.start, word.length);
        }
    } while (token.kind != TOKEN_END);
}

bool text_has_macros(const char *text) {
    const char *expanded = text_as_expanded(text);
    SCOPED_TEXT(restored);
    restore_library_names(expanded ? expanded : "", &restored);
    return expanded && !tokens_take_same(&(struct tokens){.next = text_string(&restored)}, text);
}

// Exact, and without a decimal point, which would follow the program's locale.
static void spell_real(char *to, size_t room, double value, const char *suffix) {
    int exponent = 0;
    const char *sign = signbit(value) ? "-" : "";
    if (isfinite(value)) {
        uint64_t digits = (uint64_t)ldexp(frexp(fabs(value), &exponent), 53);
        snprintf(to, room, "(%s0x%" PRIx64 "p%d%s)", sign, digits, exponent - 53, suffix);
    } else {
        snprintf(to, room, "(%s(%s)%s)", sign, *suffix ? "float" : "double",
                 isnan(value) ? "NAN" : "INFINITY");
    }
}

// With no cast, so that #if can read it. The lowest value of a type has no literal.
static void spell_signed(char *to, size_t room, int64_t value, const char *suffix) {
    snprintf(to, room, value < 0 ? "(%" PRId64 "%s - 1)" : "%" PRId64 "%s", value + (value < 0),
             suffix);
}

yoke_source_t yoke_fixed_(yoke_fixed_text_t_ *room, yoke_scalar_t scalar, const void *value,
                          const char *start) {
    const size_t for_number = 48;
    size_t used = strlen(start);
    yoke_source_t source = {room->text, "YOKE_FIXED", YOKE_DEFINITION_LINE_};
    if (scalar == YOKE_NOT_SCALAR || used > sizeof room->text - for_number) {
        source.text = "#error YOKE_FIXED takes the name of a number, of at most 100 characters";
        return source;
    }
    char *to = stpcpy(room->text, start);
    union number number;
    memcpy(&number, value, scalar_size(scalar));
    if (scalar == YOKE_FLOAT) {
        spell_real(to, for_number, number.single, "F");
    } else if (scalar == YOKE_DOUBLE) {
        spell_real(to, for_number, number.real, "");
    } else if (scalar == YOKE_UINT32) {
        snprintf(to, for_number, "%" PRIu32 "U", number.uint32);
    } else if (scalar == YOKE_UINT64) {
        snprintf(to, for_number, "%" PRIu64 "UL", number.uint64);
    } else if (scalar == YOKE_INT64) {
        spell_signed(to, for_number, number.int64, "L");
    } else {
        spell_signed(to, for_number,
                     scalar == YOKE_INT8     ? number.int8
                     : scalar == YOKE_UINT8  ? number.uint8
                     : scalar == YOKE_INT16  ? number.int16
                     : scalar == YOKE_UINT16 ? number.uint16
                                             : number.int32,
                     "");
    }
    return source;
}
