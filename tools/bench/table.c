#include "tools/bench/table.h"

#include "util/numbers.h"
#include "util/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static void add_cell(struct table *table, struct cell *cell) {
    cell->column = table->cells.count % table->column_count;
    ARRAY_PUSH(&table->cells, *cell);
}

void table_add_text(struct table *table, const char *text) {
    struct cell cell = {.is_number = false};
    snprintf(cell.text, sizeof cell.text, "%s", text);
    add_cell(table, &cell);
}

void table_add_number(struct table *table, double number, int decimals) {
    struct cell cell = {.is_number = true};
    if (isfinite(number)) {
        snprintf(cell.text, sizeof cell.text, "%.*f", decimals, number);
    }
    add_cell(table, &cell);
}

void table_add_note(struct table *table, const char *name, const char *value) {
    struct note note;
    snprintf(note.name, sizeof note.name, "%s", name);
    snprintf(note.value, sizeof note.value, "%s", value);
    ARRAY_PUSH(&table->notes, note);
}

static bool is_whole(const struct table *table) {
    return !table->cells.failed && !table->notes.failed;
}

static bool ends_row(const struct table *table, size_t column) {
    return column + 1 == table->column_count;
}

bool table_print(const struct table *table, FILE *stream) {
    // As printf takes them: negative for text, which is aligned left.
    int *widths = calloc(table->column_count, sizeof *widths);
    if (!widths) {
        return false;
    }
    ARRAY_FOR_EACH(note, &table->notes) {
        fprintf(stream, "%s: %s\n", note->name, note->value);
    }
    ARRAY_FOR_EACH(cell, &table->cells) {
        size_t column = cell->column;
        size_t width = size_max(strlen(cell->text), strlen(table->columns[column]));
        widths[column] = (int)size_max(width, (size_t)abs(widths[column]));
        widths[column] *= cell->is_number ? 1 : -1;
    }
    fputc('\n', stream);
    for (size_t i = 0; i < table->column_count; i++) {
        fprintf(stream, "%*s%s", widths[i], table->columns[i], ends_row(table, i) ? "\n" : "  ");
    }
    ARRAY_FOR_EACH(cell, &table->cells) {
        size_t i = cell->column;
        fprintf(stream, "%*s%s", widths[i], cell->text, ends_row(table, i) ? "\n" : "  ");
    }
    free(widths);
    return is_whole(table);
}

// A spreadsheet would run text that starts like a formula.
static void print_csv_text(const char *text, FILE *stream) {
    fputs(*text && strchr("=+-@\t\r", *text) ? "\"'" : "\"", stream);
    for (; *text; text++) {
        fprintf(stream, *text == '"' ? "\"%c" : "%c", *text);
    }
    fputc('"', stream);
}

bool table_print_csv(const struct table *table, FILE *stream) {
    for (size_t i = 0; i < table->column_count; i++) {
        fprintf(stream, "%s%c", table->columns[i], ends_row(table, i) ? '\n' : ',');
    }
    ARRAY_FOR_EACH(cell, &table->cells) {
        if (cell->is_number) {
            fputs(cell->text, stream);
        } else {
            print_csv_text(cell->text, stream);
        }
        fputc(ends_row(table, cell->column) ? '\n' : ',', stream);
    }
    return is_whole(table);
}

bool table_print_json(const struct table *table, FILE *stream) {
    SCOPED_TEXT(json);
    text_add(&json, "{");
    ARRAY_FOR_EACH(note, &table->notes) {
        text_add(&json, "\n  ");
        text_add_json(&json, note->name);
        text_add(&json, ": ");
        text_add_json(&json, note->value);
        text_add(&json, ",");
    }
    text_add(&json, "\n  \"results\": [");
    ARRAY_FOR_EACH(cell, &table->cells) {
        size_t column = cell->column;
        bool is_first = cell == table->cells.items;
        text_add(&json, column > 0 ? ", " : is_first ? "\n    {" : ",\n    {");
        text_format(&json, "\"%s\": ", table->columns[column]);
        if (cell->is_number) {
            text_add(&json, cell->text[0] ? cell->text : "null");
        } else {
            text_add_json(&json, cell->text);
        }
        text_add(&json, ends_row(table, column) ? "}" : "");
    }
    text_add(&json, "\n  ]\n}\n");
    bool is_written = !json.failed && is_whole(table);
    fputs(is_written ? json.data : "", stream);
    return is_written;
}

void table_deinit(struct table *table) {
    ARRAY_DEINIT(&table->cells);
    ARRAY_DEINIT(&table->notes);
}
