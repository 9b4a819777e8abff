#include "adapters/core/code/source_inputs.h"

#include "util/numbers.h"

#include <string.h>

#define BLANKS " \t\v\f"

static const char *const directives[] = {"include", "import", "embed"};
// An assembler has directives of its own that read files.
static const char *const names[] = {
    "__has_include", "__has_include_next", "__has_embed", "__DATE__",
    "__TIME__",      "__TIMESTAMP__",      "asm",         "__asm",
    "__asm__",
};

static bool starts_with(const char *text, const char *start) {
    return strncmp(text, start, strlen(start)) == 0;
}

// Appends the text as a preprocessor reads it: continued lines are joined, and # has one spelling.
static void add_plainly(struct text *plain, const char *next) {
    while (*next) {
        size_t ordinary = strcspn(next + 1, "\\?%") + 1;
        size_t backslash = *next == '\\' ? 1 : starts_with(next, "?\?/") ? 3 : 0;
        const char *line_end = next + backslash + strspn(next + backslash, BLANKS);
        if (backslash > 0 && (*line_end == '\r' || *line_end == '\n')) {
            next = line_end + (starts_with(line_end, "\r\n") ? 2 : 1);
        } else if (starts_with(next, "?\?=")) {
            text_add(plain, "#");
            next += 3;
        } else if (*next == ':' && plain->size > 0 && plain->data[plain->size - 1] == '%') {
            plain->data[plain->size - 1] = '#';
            next++;
        } else {
            size_t length = *next == '%' ? 1 : ordinary;
            text_append(plain, next, length);
            next += length;
        }
    }
    text_add(plain, "\n");
}

static bool has_directive(const char *text) {
    for (const char *hash = text; (hash = strchr(hash, '#'));) {
        hash += 1 + strspn(hash + 1, BLANKS);
        // A comment may come before the directive's name.
        bool found = *hash == '/';
        for (size_t i = 0; i < COUNT_OF(directives); i++) {
            found |= starts_with(hash, directives[i]);
        }
        if (found) {
            return true;
        }
    }
    return false;
}

static bool is_in_name(char letter) {
    return letter == '_' || (letter >= '0' && letter <= '9') ||
           ((letter | ' ') >= 'a' && (letter | ' ') <= 'z');
}

// Where tokens are pasted, the start of a reserved name counts as the name.
static bool has_name(const char *text) {
    bool pastes = strstr(text, "##") != NULL;
    for (const char *word = text; *word;) {
        size_t length = 0;
        while (is_in_name(word[length])) {
            length++;
        }
        for (size_t i = 0; length > 0 && i < COUNT_OF(names); i++) {
            if (strncmp(word, names[i], length) == 0 &&
                (names[i][length] == '\0' || (pastes && *word == '_'))) {
                return true;
            }
        }
        word += size_max(length, 1);
    }
    return false;
}

bool source_has_unseen_inputs(const char *source, const struct text *words) {
    SCOPED_TEXT(plain);
    add_plainly(&plain, source);
    // A folder's files can take the place of the headers that a prelude or a driver includes.
    bool has_folder = false;
    for (size_t at = 0; at < words->size; at += strlen(words->data + at) + 1) {
        has_folder |= words->data[at + 1] == 'I';
        add_plainly(&plain, words->data + at + 2);
    }
    return has_folder || plain.failed || has_directive(plain.data) || has_name(plain.data);
}
