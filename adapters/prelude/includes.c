#include "adapters/prelude/includes.h"

#include "util/file.h"
#include "util/tokens.h"

#include <stdint.h>
#include <stdlib.h>
#include <sys/stat.h>

// Files that include each other many times are not known to be empty the second time.
#define MOST_BYTES ((size_t)64 << 20)

struct file {
    const struct file *includer;
    const char *path; // Null for the source itself.
    struct stat status;
    struct text name; // Quoted, as #line has it.
    unsigned long line;
    bool has_lost_its_line;
};

static void insert_into(const char *code, struct file *file, const char *const *options,
                        struct text *whole);

// What a macro stands for, if it has one definition so far.
static const char *look_up(struct token macro, const char *const *options, const char *code) {
    const char *value = NULL;
    size_t count = 0;
    for (; *options; options++) {
        const char *name = *options + 2;
        if ((*options)[1] == 'D' && token_equals(macro, (struct span){name, strcspn(name, "=")})) {
            value = name + macro.text.length + (name[macro.text.length] == '=');
            count++;
        }
    }
    struct tokens tokens = {.next = code};
    struct token previous = NO_TOKEN;
    for (struct token token; (token = tokens_take(&tokens)).kind != TOKEN_END; previous = token) {
        if (token.directive == 3 && token_is(previous, "define") &&
            token_equals(token, macro.text)) {
            value = tokens.next;
            count++;
        }
    }
    return count == 1 ? value + strspn(value, " \t") : "";
}

static bool try_folder(struct span folder, struct span name, struct text *path,
                       struct stat *status) {
    text_deinit(path);
    text_format(path, "%.*s%s%.*s", SPAN_FORMAT(folder), folder.length > 0 ? "/" : "",
                SPAN_FORMAT(name));
    return stat(text_string(path), status) == 0 && S_ISREG(status->st_mode);
}

static bool find(const char *operand, const struct file *from, const char *const *options,
                 struct text *path, struct stat *status) {
    if (*operand != '"' && *operand != '<') {
        return false;
    }
    struct span name = {operand + 1, strcspn(operand + 1, *operand == '"' ? "\"\n" : ">\n")};
    if (*name.start == '/') {
        return try_folder(span_of(""), name, path, status);
    }
    const char *slash = from->path ? strrchr(from->path, '/') : NULL;
    struct span own = slash ? (struct span){from->path, (size_t)(slash - from->path)} : span_of("");
    bool is_found = *operand == '"' && try_folder(own, name, path, status);
    for (; !is_found && *options; options++) {
        struct span folder = {*options + 2, strlen(*options + 2)};
        is_found = (*options)[1] == 'I' && try_folder(folder, name, path, status);
    }
    return is_found;
}

static void add_quoted(struct text *text, const char *path) {
    text_add(text, "\"");
    for (const unsigned char *next = (const unsigned char *)path; *next; next++) {
        text_format(text, *next < ' ' || strchr("\"\\?", *next) ? "\\%03o" : "%c", *next);
    }
    text_add(text, "\"");
}

static void add_once_macro(struct text *text, const char *directive, const struct file *file) {
    text_format(text, "#%s YOKE_ONCE_%jx_%jx", directive, (uintmax_t)file->status.st_dev,
                (uintmax_t)file->status.st_ino);
}

static bool is_open(const struct file *file) {
    for (const struct file *outer = file->includer; outer; outer = outer->includer) {
        if (outer->status.st_dev == file->status.st_dev &&
            outer->status.st_ino == file->status.st_ino) {
            return true;
        }
    }
    return false;
}

// A file that is open already is left to the compiler, which knows whether its guard empties it.
static bool insert_file(struct token operand, const struct file *from, const char *const *options,
                        struct text *whole) {
    SCOPED_TEXT(path);
    SCOPED_TEXT(code);
    struct file file = {.includer = from, .line = 1};
    const char *name = operand.kind == TOKEN_NAME ? look_up(operand, options, text_string(whole))
                                                  : operand.text.start;
    if (!find(name, from, options, &path, &file.status) || whole->size > MOST_BYTES ||
        !file_read_path(path.data, &code)) {
        return false;
    }
    file.path = path.data;
    add_once_macro(whole, "ifndef", &file);
    if (is_open(&file)) {
        char *absolute = realpath(file.path, NULL);
        text_format(whole, "\n#include \"%s\"", absolute ? absolute : file.path);
        free(absolute);
    } else {
        static const char byte_order_mark[] = "\xEF\xBB\xBF";
        const char *start = text_string(&code);
        add_quoted(&file.name, file.path);
        text_format(whole, "\n#line 1 %s\n", text_string(&file.name));
        start += strncmp(start, byte_order_mark, 3) == 0 ? 3 : 0;
        insert_into(start, &file, options, whole);
    }
    text_add(whole, "\n\n#endif");
    return true;
}

static unsigned long count_lines(const char *start, const char *end) {
    unsigned long count = 0;
    for (; start < end; start++) {
        count += *start == '\n';
    }
    return count;
}

// `tokens` is after the #, and ends after the directive.
static void take_directive(struct tokens *tokens, struct file *file, const char *const *options,
                           struct text *whole) {
    const char *start = tokens->next - 1;
    struct token words[] = {NO_TOKEN, NO_TOKEN, NO_TOKEN};
    for (struct tokens ahead = *tokens; true; *tokens = ahead) {
        struct token token = tokens_take(&ahead);
        if (token.directive < 2) {
            break;
        }
        if (token.directive < 5) {
            words[token.directive - 2] = token;
        }
    }
    file->line += count_lines(start, tokens->next);
    bool is_inserted = token_is(words[0], "include") && words[1].kind != TOKEN_END &&
                       insert_file(words[1], file, options, whole);
    if (file->path && token_is(words[0], "pragma") && token_is(words[1], "once")) {
        add_once_macro(whole, "define", file);
    } else if (!is_inserted) {
        text_append(whole, start, (size_t)(tokens->next - start));
    }
    if (token_is(words[0], "line") && words[1].kind == TOKEN_NUMBER) {
        file->line = strtoul(words[1].text.start, NULL, 10) - 1;
        if (words[2].kind == TOKEN_QUOTED) {
            text_deinit(&file->name);
            text_append(&file->name, words[2].text.start, words[2].text.length);
        }
    }
    // A #line within a part that the preprocessor leaves out has no effect.
    file->has_lost_its_line |= is_inserted;
    if (is_inserted || (file->has_lost_its_line && token_is_among(words[0], "elif else endif"))) {
        text_format(whole, "\n#line %lu %s", file->line + 1, text_string(&file->name));
    }
}

static void insert_into(const char *code, struct file *file, const char *const *options,
                        struct text *whole) {
    struct tokens tokens = {.next = code};
    struct token token;
    do {
        token = tokens_take(&tokens);
        text_append(whole, token.gap.start, token.gap.length);
        file->line += count_lines(token.gap.start, tokens.next);
        if (token.directive == 1) {
            take_directive(&tokens, file, options, whole);
        } else {
            text_append(whole, token.text.start, token.text.length);
        }
    } while (token.kind != TOKEN_END);
    whole->failed |= file->name.failed;
    text_deinit(&file->name);
}

void includes_insert(const char *source, const char *const *options, struct text *whole) {
    insert_into(source, &(struct file){.line = 1}, options, whole);
}
