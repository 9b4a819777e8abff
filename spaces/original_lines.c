#include "spaces/original_lines.h"

#include "util/file.h"
#include "util/tokens.h"

#include <stdlib.h>
#include <sys/stat.h>

// The end of the code, if the file goes on with its tokens; else null.
static const char *match(struct tokens file, const char *code) {
    struct tokens wanted = {.next = code};
    for (struct token token; (token = tokens_take(&wanted)).kind != TOKEN_END;) {
        if (!token_equals(tokens_take(&file), token.text)) {
            return NULL;
        }
    }
    return file.next;
}

static int count_lines(const char *start, const char *end) {
    int count = 0;
    for (; start < end; start++) {
        count += *start == '\n';
    }
    return count;
}

// Of several copies, the one nearest to the line that the compiler gave.
int original_lines(const yoke_source_t *source, struct text *lines) {
    SCOPED_TEXT(contents);
    struct stat status;
    if (!source->file || strchr(source->text, '\n') || stat(source->file, &status) != 0 ||
        !S_ISREG(status.st_mode) || !file_read_path(source->file, &contents)) {
        return 0;
    }
    struct tokens file = {.next = text_string(&contents)};
    struct span best = {0};
    int best_line = 0;
    for (int line = 1; *file.next;) {
        const char *end = match(file, source->text);
        struct token first = tokens_take(&file);
        line += count_lines(first.gap.start, first.text.start);
        if (end && end > first.text.start &&
            (best_line == 0 || abs(line - source->line) < abs(best_line - source->line))) {
            best = (struct span){first.text.start, (size_t)(end - first.text.start)};
            best_line = line;
        }
        line += count_lines(first.text.start, file.next);
    }
    int column = 0;
    while (best_line > 0 && best.start - column > contents.data &&
           best.start[-column - 1] != '\n') {
        column++;
    }
    text_format(lines, "%*s%.*s", column, "", (int)best.length, best_line > 0 ? best.start : "");
    return lines->failed ? 0 : best_line;
}
