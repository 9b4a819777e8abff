#include "spaces/original_lines.h"

#include "spaces/program_macros.h"
#include "util/file.h"
#include "util/tokens.h"

#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static int count_lines(const char *start, const char *end) {
    int count = 0;
    for (; start < end; start++) {
        count += *start == '\n';
    }
    return count;
}

// Of several copies, the one nearest to the line that the compiler gave.
static int find_in(const char *path, const yoke_source_t *source, struct text *lines) {
    SCOPED_TEXT(contents);
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) || !file_read_path(path, &contents)) {
        return 0;
    }
    struct tokens file = {.next = text_string(&contents)};
    struct span best = {0};
    int best_line = 0;
    for (int line = 1; *file.next;) {
        struct tokens ahead = file;
        const char *end = tokens_take_same(&ahead, source->text) ? ahead.next : NULL;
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
    if (best_line > 0) {
        text_format(lines, "%*s%.*s", column, "", SPAN_FORMAT(best));
    }
    return lines->failed ? 0 : best_line;
}

// A relative name starts where the compiler ran, which for most builds is a folder above the
// program.
int original_lines(const yoke_source_t *source, struct text *lines, struct text *path) {
    struct span code = text_as_written(source->text);
    if (!source->file || memchr(code.start, '\n', code.length)) {
        return 0;
    }
    text_add(path, source->file);
    int line = find_in(text_string(path), source, lines);
    char folder[PATH_MAX] = "";
    if (*source->file == '/' || readlink("/proc/self/exe", folder, sizeof folder - 1) < 0) {
        return line;
    }
    for (char *end; line == 0 && (end = strrchr(folder, '/'));) {
        *end = '\0';
        text_deinit(path);
        text_format(path, "%s/%s", folder, source->file);
        line = find_in(text_string(path), source, lines);
    }
    return line;
}
