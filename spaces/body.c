#include "spaces/body.h"

#include "util/tokens.h"

static bool take_if(struct tokens *tokens, const char *word) {
    bool is_next = token_is(tokens_peek_code(*tokens), word);
    if (is_next) {
        tokens_take_code(tokens);
    }
    return is_next;
}

static void skip_parentheses(struct tokens *tokens) {
    if (take_if(tokens, "(")) {
        tokens_skip_group(tokens);
    }
}

// An expression or a declaration. Braces end it too, since a macro may stand for a loop's head.
static void skip_simple_statement(struct tokens *tokens, struct token token) {
    while (token.kind != TOKEN_END && !token_is(token, ";")) {
        if (token_nesting(token) > 0) {
            tokens_skip_group(tokens);
        }
        if (token_is(token, "{") || token_is(tokens_peek_code(*tokens), "}")) {
            take_if(tokens, ";");
            return;
        }
        token = tokens_take_code(tokens);
    }
}

// Takes a statement, and tells whether a `break` leaves it.
static bool take_statement(struct tokens *tokens) {
    struct token token = tokens_take_code(tokens);
    bool breaks = false;
    if (token_is(token, "{")) {
        while (!take_if(tokens, "}") && tokens_peek_code(*tokens).kind != TOKEN_END) {
            breaks |= take_statement(tokens);
        }
    } else if (token_is(token, "if")) {
        bool has_else;
        do {
            skip_parentheses(tokens);
            breaks |= take_statement(tokens);
            has_else = take_if(tokens, "else");
        } while (has_else && take_if(tokens, "if"));
        breaks |= has_else && take_statement(tokens);
    } else if (token_is_among(token, "for while switch")) {
        skip_parentheses(tokens);
        take_statement(tokens);
    } else if (token_is(token, "do")) {
        take_statement(tokens);
        skip_simple_statement(tokens, tokens_take_code(tokens));
    } else if (token_is(token, "_Pragma")) {
        skip_parentheses(tokens);
        breaks = take_statement(tokens);
    } else if (token.kind == TOKEN_NAME && take_if(tokens, ":")) {
        breaks = !token_is(tokens_peek_code(*tokens), "}") && take_statement(tokens);
    } else {
        skip_simple_statement(tokens, token);
        breaks = token_is(token, "break");
    }
    return breaks;
}

bool body_breaks_out(const char *body) {
    struct tokens tokens = {.next = body};
    bool breaks = false;
    while (!breaks && tokens_peek_code(tokens).kind != TOKEN_END) {
        breaks = take_statement(&tokens);
    }
    return breaks;
}

bool code_has_loop(const char *code) {
    struct tokens tokens = {.next = code};
    struct token token;
    do {
        token = tokens_take(&tokens);
    } while (token.kind != TOKEN_END && !token_is_among(token, "for while goto"));
    return token.kind != TOKEN_END;
}

bool code_may_differ_from_its_text(const char *code) {
    struct tokens tokens = {.next = code};
    for (struct token token; (token = tokens_take(&tokens)).kind != TOKEN_END;) {
        if (token.directive == 2 && token_is_among(token, "include import if ifdef ifndef")) {
            return true;
        }
    }
    return false;
}
