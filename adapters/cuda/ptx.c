#include "adapters/cuda/ptx.h"

#include "util/numbers.h"

static bool is_word_character(char character) {
    return (character >= 'a' && character <= 'z') || (character >= 'A' && character <= 'Z') ||
           (character >= '0' && character <= '9') || character == '_' || character == '$' ||
           character == '%';
}

// Not strstr(), which in a program with AddressSanitizer measures all the rest of the text.
static const char *after(const char *text, const char *end) {
    size_t length = strlen(end);
    while (*text != '\0' && (*text != *end || strncmp(text, end, length) != 0)) {
        text++;
    }
    return *text != '\0' ? text + length : text;
}

static const char *skip_spaces_and_comments(const char *text) {
    for (;;) {
        text += strspn(text, " \t\r\n");
        if (text[0] != '/' || (text[1] != '/' && text[1] != '*')) {
            return text;
        }
        text = after(text + 2, text[1] == '/' ? "\n" : "*/");
    }
}

struct span ptx_take_token(const char **text) {
    const char *start = skip_spaces_and_comments(*text);
    const char *end = start + (*start != '\0');
    bool is_word = is_word_character(*start);
    if (*start == '"') {
        end = after(end, "\"");
    } else if (is_word || *start == '.') {
        while (is_word_character(*end) || (is_word && *end == '.') ||
               (end[0] == ':' && end[1] == ':')) {
            end += *end == ':' ? 2 : 1;
        }
    }
    *text = end;
    return (struct span){start, (size_t)(end - start)};
}

// The bracket that closes the one before `text`, or the end of the text. `stops` are the two
// brackets, and what starts a comment or a string.
static const char *find_closing(const char *text, const char *stops) {
    for (size_t depth = 1;;) {
        text += strcspn(text, stops);
        struct span token = ptx_take_token(&text);
        depth += *token.start == stops[0];
        depth -= *token.start == stops[1];
        if (depth == 0 || token.length == 0) {
            return token.start;
        }
    }
}

#define BRACES "{}/\""
#define PARENTHESES "()/\""

// From after ".entry" or ".func". False for a declaration.
static bool take_definition(const char **text, struct ptx_function *function) {
    function->name = (struct span){*text, 0};
    bool is_in_pragma = false;
    for (struct span token; (token = ptx_take_token(text)).length > 0;) {
        if (ptx_is(token, "(")) {
            *text = find_closing(*text, PARENTHESES);
        } else if (ptx_is(token, "{")) {
            const char *end = find_closing(*text, BRACES);
            function->body = (struct span){*text, (size_t)(end - *text)};
            *text = end;
            return function->name.length > 0 && *end != '\0';
        } else if (ptx_is(token, ";") && !is_in_pragma) {
            return false;
        } else if (ptx_is(token, ";") || ptx_is(token, ".pragma")) {
            is_in_pragma = *token.start == '.';
        } else if (function->name.length == 0 && is_word_character(*token.start)) {
            function->name = token;
        }
    }
    return false;
}

bool ptx_take_function(const char **text, struct ptx_function *function) {
    for (struct span token; (token = ptx_take_token(text)).length > 0;) {
        function->is_kernel = ptx_is(token, ".entry");
        if (ptx_is(token, "{")) {
            *text = find_closing(*text, BRACES);
        } else if ((function->is_kernel || ptx_is(token, ".func")) &&
                   take_definition(text, function)) {
            return true;
        }
    }
    return false;
}

// Takes what is left of a statement. False when the body ends first.
static bool take_operands(const char **text, const char *end, struct ptx_statement *statement) {
    size_t count = 0;
    for (struct span token; (token = ptx_take_token(text)).start < end;) {
        if (ptx_is(token, ";")) {
            return true;
        }
        if (count < COUNT_OF(statement->operands) && is_word_character(*token.start)) {
            statement->operands[count++] = token;
        }
    }
    return false;
}

// From after its first token.
static bool take_statement(const char **text, const char *end, struct span first,
                           struct ptx_statement *statement) {
    const char *ahead = *text;
    if (ptx_is(ptx_take_token(&ahead), ":")) {
        statement->label = first;
        *text = ahead;
        return ahead <= end;
    }
    statement->opcode = first;
    if (ptx_is(first, "@")) {
        statement->guard = ptx_take_token(text);
        statement->is_negated = ptx_is(statement->guard, "!");
        if (statement->is_negated) {
            statement->guard = ptx_take_token(text);
        }
        statement->opcode = ptx_take_token(text);
    }
    return take_operands(text, end, statement);
}

void ptx_read_statements(struct span body, struct ptx_statements *statements) {
    const char *text = body.start;
    const char *end = body.start + body.length;
    for (struct span first; (first = ptx_take_token(&text)).start < end;) {
        struct ptx_statement statement = {0};
        if (ptx_is(first, ".loc")) {
            text = after(text, "\n"); // It has no semicolon.
        } else if (strchr("{};", *first.start) == NULL &&
                   take_statement(&text, end, first, &statement) && *first.start != '.') {
            statement.whole = (struct span){first.start, (size_t)(text - first.start)};
            ARRAY_PUSH(statements, statement);
        }
    }
}
