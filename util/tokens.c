#include "util/tokens.h"

static bool is_digit(char letter) {
    return letter >= '0' && letter <= '9';
}

static bool is_in_name(char letter) {
    return letter == '_' || letter == '$' || is_digit(letter) || (unsigned char)letter > 0x7F ||
           ((letter | ' ') >= 'a' && (letter | ' ') <= 'z');
}

// Of a backslash that continues a line, with the line's end; else 0.
static size_t splice_length(const char *next) {
    if (*next != '\\') {
        return 0;
    }
    size_t length = 1 + strspn(next + 1, " \t\r");
    return next[length] == '\n' ? length + 1 : 0;
}

// At `closer`, or at the end of the line. A backslash protects what follows it.
static const char *find_in_line(const char *next, char closer) {
    while (*next && *next != '\n' && *next != closer) {
        size_t splice = splice_length(next);
        next += splice ? splice : *next == '\\' && next[1] ? 2 : 1;
    }
    return next;
}

static void skip_gap(struct tokens *tokens) {
    for (const char *next = tokens->next;; tokens->next = next) {
        if (*next == '\n') {
            *tokens = (struct tokens){++next, false, 0};
        } else if (*next && strchr(" \t\r\v\f", *next)) {
            next++;
        } else if (splice_length(next) > 0) {
            next += splice_length(next);
        } else if (next[0] == '/' && next[1] == '/') {
            next = find_in_line(next, '\n');
        } else if (next[0] == '/' && next[1] == '*') {
            const char *end = strstr(next + 2, "*/");
            next = end ? end + 2 : next + strlen(next);
        } else {
            return;
        }
    }
}

static const char *end_of_number(const char *next) {
    while (is_in_name(*next) || *next == '.') {
        next += strchr("eEpP", *next) && (next[1] == '+' || next[1] == '-') ? 2 : 1;
    }
    return next;
}

struct token tokens_take(struct tokens *tokens) {
    const char *gap = tokens->next;
    skip_gap(tokens);
    const char *start = tokens->next;
    const char *end = start + 1;
    enum token_kind kind = TOKEN_PUNCTUATOR;
    if (*start == '\0') {
        return (struct token){TOKEN_END, {start, 0}, {gap, (size_t)(start - gap)}, 0};
    }
    if (is_digit(*start) || (*start == '.' && is_digit(start[1]))) {
        kind = TOKEN_NUMBER;
        end = end_of_number(start);
    } else if (is_in_name(*start)) {
        kind = TOKEN_NAME;
        while (is_in_name(*end)) {
            end++;
        }
    } else if (*start == '"' || *start == '\'') {
        kind = TOKEN_QUOTED;
        end = find_in_line(end, *start);
        end += *end == *start;
    }
    tokens->directive += tokens->directive > 0 || (*start == '#' && !tokens->is_within_line);
    tokens->is_within_line = true;
    tokens->next = end;
    return (struct token){
        kind, {start, (size_t)(end - start)}, {gap, (size_t)(start - gap)}, tokens->directive};
}

struct token tokens_take_code(struct tokens *tokens) {
    struct token token = tokens_take(tokens);
    while (token.directive > 0) {
        token = tokens_take(tokens);
    }
    return token;
}

void tokens_skip_group(struct tokens *tokens) {
    for (long depth = 1; depth > 0;) {
        struct token token = tokens_take_code(tokens);
        depth = token.kind == TOKEN_END ? 0 : depth + token_nesting(token);
    }
}

bool tokens_take_same(struct tokens *tokens, const char *code) {
    struct tokens wanted = {.next = code};
    for (struct token token; (token = tokens_take(&wanted)).kind != TOKEN_END;) {
        if (!token_equals(tokens_take(tokens), token.text)) {
            return false;
        }
    }
    return true;
}

bool token_is_among(struct token token, const char *words) {
    while (*words) {
        size_t length = strcspn(words, " ");
        if (token_equals(token, (struct span){words, length})) {
            return true;
        }
        words += length + (words[length] == ' ');
    }
    return false;
}

int token_nesting(struct token token) {
    if (token.kind != TOKEN_PUNCTUATOR) {
        return 0;
    }
    return strchr("([{", *token.text.start) ? 1 : strchr(")]}", *token.text.start) ? -1 : 0;
}
