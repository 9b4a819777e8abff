// A benchmark's results, as aligned text, CSV or JSON.
#ifndef YOKE_BENCH_TABLE_H
#define YOKE_BENCH_TABLE_H

#include "util/array.h"

#include <stdio.h>

struct cell {
    char text[120];
    bool is_number;
    size_t column;
};

struct note {
    char name[32];
    char value[1024];
};

// Starts as {.columns = ..., .column_count = ...}. Cells are added row by row.
struct table {
    const char *const *columns;
    size_t column_count;
    struct ARRAY_OF(struct cell) cells;
    struct ARRAY_OF(struct note) notes; // What was measured, and on what.
};

void table_add_text(struct table *table, const char *text);
// NaN leaves the cell empty.
void table_add_number(struct table *table, double number, int decimals);
void table_add_note(struct table *table, const char *name, const char *value);

// Each is false when memory ran out. The CSV has no notes.
bool table_print(const struct table *table, FILE *stream);
bool table_print_csv(const struct table *table, FILE *stream);
bool table_print_json(const struct table *table, FILE *stream);

void table_deinit(struct table *table);

#endif
