#include "spaces/names.h"

#include "spaces/body.h"
#include "spaces/parameters.h"
#include "util/tokens.h"

#define PREFIX "yoke_own_"
#define SHAPE_SUFFIX "_shape"

// What no scope may declare in OpenCL C or in C++.
static const char keywords[] =
    "constant generic global half kernel local pipe private read_only read_write uniform "
    "vec_step write_only event_t sampler_t image1d_t image2d_t image3d_t "
    "alignas alignof and and_eq bitand bitor catch char8_t char16_t char32_t class compl concept "
    "const_cast consteval constexpr constinit decltype delete dynamic_cast explicit export friend "
    "mutable namespace new noexcept not not_eq nullptr operator or or_eq protected public "
    "reinterpret_cast requires static_assert static_cast template this thread_local throw try "
    "typeid typename using virtual wchar_t xor xor_eq";
static const char used_by_preludes[] = "barrier blockDim blockIdx gridDim threadIdx warpSize";

// Besides C's words, those of attributes and the members of yoke_shape_t keep their spelling.
static bool may_be_declared(struct token token) {
    return token.kind == TOKEN_NAME && *token.text.start != '_' &&
           strncasecmp(token.text.start, "yoke_", strlen("yoke_")) != 0 &&
           !token_is_among(token,
                           "typedef static inline extern restrict struct union enum void char "
                           "short int long float double signed "
                           "unsigned bool const volatile aligned packed unused extent stride");
}

// `tokens` is after `enum`.
static void read_enumerators(struct names *names, struct tokens tokens) {
    struct token token = tokens_take_code(&tokens);
    token = token.kind == TOKEN_NAME ? tokens_take_code(&tokens) : token;
    for (long depth = token_is(token, "{"); depth > 0 && token.kind != TOKEN_END;) {
        bool starts_one = depth == 1 && token_is_among(token, "{ ,");
        token = tokens_take_code(&tokens);
        depth += token_nesting(token);
        if (starts_one && may_be_declared(token)) {
            ARRAY_PUSH(&names->declared, token.text);
        }
    }
}

// `tokens` is after a name. In `size_t (*rows)[3]`, that is the type's.
static bool is_declarator(struct tokens tokens) {
    struct token next = tokens_take_code(&tokens);
    while (token_is(next, "__attribute__")) {
        tokens_take_code(&tokens);
        tokens_skip_group(&tokens);
        next = tokens_take_code(&tokens);
    }
    return token_is_among(next, "[ { = , ;") ||
           (token_is(next, "(") && !token_is(tokens_take_code(&tokens), "*"));
}

// A macro that defines a kernel is given its name, which must stay as it is.
void names_read_body(struct names *names, const char *code) {
    names->has_unseen_uses |= code_may_differ_from_its_text(code);
    struct tokens tokens = {.next = code};
    for (struct token token; (token = tokens_take(&tokens)).kind != TOKEN_END;) {
        names->has_unseen_uses |= strncmp(token.text.start, "##", 2) == 0 ||
                                  (token.directive > 2 && starts_a_kernel(token));
        names->has_pragma |= token_is(token, token.directive == 2 ? "pragma" : "_Pragma");
    }
}

void names_read(struct names *names, const char *source) {
    names_read_body(names, source);
    struct tokens tokens = {.next = source};
    bool is_in_value = false;
    for (struct token token; (token = tokens_take_code(&tokens)).kind != TOKEN_END;) {
        is_in_value = token_is(token, "=") || (is_in_value && !token_is_among(token, ", ;"));
        if (token_nesting(token) > 0) {
            tokens_skip_group(&tokens);
        } else if (token_is(token, "enum")) {
            read_enumerators(names, tokens);
        } else if (!is_in_value && may_be_declared(token) && is_declarator(tokens)) {
            ARRAY_PUSH(&names->declared, token.text);
        }
    }
}

void names_deinit(struct names *names) {
    ARRAY_DEINIT(&names->declared);
}

static bool could_clash(const struct names *names, struct token token) {
    for (size_t i = 0; !names->has_pragma && i < names->declared.count; i++) {
        if (token_equals(token, names->declared.items[i])) {
            return true;
        }
    }
    // yoke_at makes the name of a view's shape from the view's.
    size_t suffix = strlen(SHAPE_SUFFIX);
    if (token.text.length > suffix &&
        memcmp(token.text.start + token.text.length - suffix, SHAPE_SUFFIX, suffix) == 0) {
        token.text.length -= suffix;
        return could_clash(names, token);
    }
    return token_is_among(token, keywords) || token_is_among(token, used_by_preludes);
}

void names_write(const struct names *names, const char *code, FILE *out) {
    if (names->has_unseen_uses) {
        fputs(code, out);
        return;
    }
    struct tokens tokens = {.next = code};
    const char *kernel = NULL;
    bool is_pragma = false;
    struct token token;
    do {
        token = tokens_take(&tokens);
        if (token.directive <= 2) {
            is_pragma = token.directive == 2 && token_is(token, "pragma");
        }
        bool is_renamed = token.kind == TOKEN_NAME && token.text.start != kernel &&
                          token.directive != 2 && !is_pragma && could_clash(names, token);
        fprintf(out, "%.*s%s%.*s", SPAN_FORMAT(token.gap), is_renamed ? PREFIX : "",
                SPAN_FORMAT(token.text));
        if (token.directive == 0 && starts_a_kernel(token)) {
            struct tokens ahead = tokens;
            tokens_take(&ahead);
            kernel = tokens_take(&ahead).text.start;
        }
    } while (token.kind != TOKEN_END);
}

void names_restore(char *messages) {
    char *to = messages;
    for (const char *from = messages; *from;) {
        if (strncmp(from, PREFIX, strlen(PREFIX)) == 0) {
            from += strlen(PREFIX);
        } else {
            *to++ = *from++;
        }
    }
    *to = '\0';
}
