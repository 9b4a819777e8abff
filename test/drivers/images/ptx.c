// Reads the declarations in PTX text, and skips the instructions.
#include "test/drivers/cuda/control.h"
#include "test/drivers/cuda/result.h"
#include "test/drivers/images/image.h"
#include "util/numbers.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

// A word or one other character; empty at the end of the text.
struct token {
    const char *text;
    size_t size;
};

struct declaration {
    struct token name;
    size_t size;
    size_t alignment;
};

static bool is_word_character(char character) {
    return isalnum((unsigned char)character) || (character != '\0' && strchr("_$%", character));
}

static const char *skip_past(const char *text, const char *end) {
    const char *found = strstr(text, end);
    return found != NULL ? found + strlen(end) : text + strlen(text);
}

static void advance(struct token *token) {
    const char *at = token->text + token->size;
    for (;;) {
        at += strspn(at, " \t\r\n");
        if (at[0] == '/' && (at[1] == '/' || at[1] == '*')) {
            at = skip_past(at + 2, at[1] == '/' ? "\n" : "*/");
        } else if (at[0] == '"') {
            at = skip_past(at + 1, "\"");
        } else {
            break;
        }
    }
    size_t size = at[0] != '\0';
    while ((at[0] == '.' || is_word_character(at[0])) && is_word_character(at[size])) {
        size++;
    }
    *token = (struct token){at, size};
}

static bool accept(struct token *token, const char *text) {
    if (token->size != strlen(text) || memcmp(token->text, text, token->size) != 0) {
        return false;
    }
    advance(token);
    return true;
}

static size_t take_number(struct token *token) {
    size_t number = strtoul(token->text, NULL, 0);
    advance(token);
    return number;
}

// Reads what follows a state space, such as ".align 4 .b8 name[12]".
static CUresult read_declaration(struct token *token, struct declaration *declaration) {
    size_t alignment = 0;
    size_t size = 0;
    bool is_pointer = false; // Then an alignment is that of what it points to.
    while (token->text[0] == '.') {
        if (accept(token, ".ptr")) {
            is_pointer = true;
        } else if (accept(token, ".align")) {
            size_t number = take_number(token);
            alignment = is_pointer ? alignment : number;
        } else {
            if (token->size > 2 && strchr("bsuf", token->text[1]) &&
                isdigit((unsigned char)token->text[2])) {
                size = strtoul(token->text + 2, NULL, 10) / 8;
            }
            advance(token);
        }
    }
    *declaration = (struct declaration){*token, size, alignment != 0 ? alignment : size};
    REQUIRE(is_word_character(token->text[0]) && is_power_of_two(declaration->alignment),
            CUDA_ERROR_INVALID_PTX);
    advance(token);
    while (accept(token, "[")) {
        declaration->size *= token->text[0] == ']' ? 0 : take_number(token);
        REQUIRE(accept(token, "]"), CUDA_ERROR_INVALID_PTX);
    }
    return CUDA_SUCCESS;
}

static CUresult read_parameters(struct token *token, struct symbol *kernel) {
    if (!accept(token, "(") || accept(token, ")")) {
        return CUDA_SUCCESS;
    }
    size_t end = 0;
    do {
        struct declaration declaration;
        REQUIRE(accept(token, ".param") && kernel->parameter_count < MAX_PARAMETERS,
                CUDA_ERROR_INVALID_PTX);
        TRY(read_declaration(token, &declaration));
        size_t offset = align_up(end, declaration.alignment);
        REQUIRE(range_fits(offset, declaration.size, SIMULATOR_MAX_PARAMETER_BYTES),
                CUDA_ERROR_INVALID_PTX);
        kernel->parameters[kernel->parameter_count++] =
            (struct parameter){(uint32_t)offset, (uint32_t)declaration.size};
        end = offset + declaration.size;
    } while (accept(token, ","));
    return accept(token, ")") ? CUDA_SUCCESS : CUDA_ERROR_INVALID_PTX;
}

// Goes to the end of the block that starts at or after `token`.
static CUresult read_body(struct token *token, struct symbol *kernel) {
    for (unsigned depth = 0;;) {
        REQUIRE(token->size > 0, CUDA_ERROR_INVALID_PTX);
        // In an instruction such as ld.shared, the word follows another with no space between.
        bool starts_statement = !is_word_character(token->text[-1]);
        if (accept(token, "{")) {
            depth++;
        } else if (accept(token, "}")) {
            REQUIRE(depth > 0, CUDA_ERROR_INVALID_PTX);
            if (--depth == 0) {
                return CUDA_SUCCESS;
            }
        } else if (accept(token, ".maxntid")) {
            kernel->max_threads = 1;
            do {
                kernel->max_threads *= (unsigned)take_number(token);
            } while (accept(token, ","));
        } else if (accept(token, ".maxnreg")) {
            kernel->registers = (unsigned)take_number(token);
        } else if (starts_statement && accept(token, ".shared")) {
            struct declaration declaration;
            TRY(read_declaration(token, &declaration));
            kernel->static_shared_bytes =
                align_up(kernel->static_shared_bytes, declaration.alignment) + declaration.size;
        } else {
            advance(token);
        }
    }
}

CUresult ptx_read(const char *text, const void *host_code, symbol_visitor *visit, void *user) {
    struct token token = {text, 0};
    advance(&token);
    REQUIRE(accept(&token, ".version"), CUDA_ERROR_INVALID_IMAGE);
    REQUIRE(strstr(token.text, ".target") != NULL, CUDA_ERROR_INVALID_PTX);
    while (token.size > 0) {
        if (accept(&token, ".entry")) {
            struct symbol kernel = {
                .name = token.text, .name_size = token.size, .host_code = host_code};
            REQUIRE(is_word_character(token.text[0]), CUDA_ERROR_INVALID_PTX);
            advance(&token);
            TRY(read_parameters(&token, &kernel));
            TRY(read_body(&token, &kernel));
            TRY(visit(user, &kernel));
        } else if (accept(&token, ".global") || accept(&token, ".const")) {
            struct declaration variable;
            TRY(read_declaration(&token, &variable));
            if (variable.size > 0) {
                TRY(visit(user, &(struct symbol){.name = variable.name.text,
                                                 .name_size = variable.name.size,
                                                 .host_code = host_code,
                                                 .variable_size = variable.size}));
            }
        } else if (token.text[0] == '{') {
            TRY(read_body(&token, &(struct symbol){0}));
        } else {
            advance(&token);
        }
    }
    return CUDA_SUCCESS;
}
