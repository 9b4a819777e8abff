#include "layers/tracing/summary.h"

#include "layers/tracing/identity.h"
#include "layers/tracing/output.h"
#include "layers/tracing/thread.h"
#include "util/array.h"
#include "util/clock.h"
#include "util/numbers.h"

#include <inttypes.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

// For one thread. A program can make up group sizes without end.
#define MOST_WORK_TOTALS 8192

enum table {
    TABLE_KERNELS,
    TABLE_COPIES,
    TABLE_COMMANDS,
    TABLE_FUNCTIONS
};

struct row {
    struct work work; // Its `bytes` is a total.
    enum table table;
    uint64_t count;
    uint64_t failures;
    uint64_t time;
    uint64_t longest;
    // Of the count, the launches that have no part in the time, and the sample that stands for
    // them.
    uint64_t passed_over;
    uint64_t sample_count;
    uint64_t sample_time;
};

struct rows ARRAY_OF(struct row);

static uint64_t start_time;
static bool has_heading;

void summary_start(bool has_file) {
    start_time = clock_now();
    has_heading = has_file;
    if (has_file) {
        struct text heading = {0};
        identity_add_heading(&heading, "summary");
        output_append(heading.data, heading.size);
        text_deinit(&heading);
    }
}

static void increase(_Atomic uint64_t *total, uint64_t amount) {
    atomic_store_explicit(total, atomic_load_explicit(total, memory_order_relaxed) + amount,
                          memory_order_relaxed);
}

void summary_add_call(const struct call *call) {
    struct thread *thread = thread_current();
    if (!thread) {
        return;
    }
    struct function_total *total = &thread->functions[print_functions[call->function].exported_id];
    uint64_t duration = call->end - call->begin;
    increase(&total->calls, 1);
    increase(&total->failures, call->result != UR_RESULT_SUCCESS);
    increase(&total->time, duration);
    if (duration > atomic_load_explicit(&total->longest, memory_order_relaxed)) {
        atomic_store_explicit(&total->longest, duration, memory_order_relaxed);
    }
}

static int compare_keys(const void *first, const void *second) {
    const struct row *rows[] = {first, second};
    uint64_t keys[2][8];
    for (size_t i = 0; i < 2; i++) {
        const struct work *work = &rows[i]->work;
        uint64_t key[] = {
            rows[i]->table == TABLE_COPIES ? 0 : work->function,
            (uintptr_t)work->kernel,
            work->source,
            work->destination,
            work->group_size[0],
            work->group_size[1],
            work->group_size[2],
            rows[i]->table,
        };
        memcpy(keys[i], key, sizeof key);
    }
    return memcmp(keys[0], keys[1], sizeof keys[0]);
}

// Returns whether the tree has gained a row.
static bool merge(void **tree, const struct row *row) {
    struct row **found = tfind(row, tree, compare_keys);
    if (found) {
        (*found)->count += row->count;
        (*found)->failures += row->failures;
        (*found)->time += row->time;
        (*found)->longest = size_max((*found)->longest, row->longest);
        (*found)->passed_over += row->passed_over;
        (*found)->sample_count += row->sample_count;
        (*found)->sample_time += row->sample_time;
        (*found)->work.bytes += row->work.bytes;
        return false;
    }
    struct row *copy = malloc(sizeof *copy);
    if (copy) {
        *copy = *row;
        if (tsearch(copy, tree, compare_keys)) {
            return true;
        }
    }
    free(copy);
    return false;
}

void summary_add_work(const struct work *work, enum sampling sampling, uint64_t duration) {
    struct thread *thread = thread_current();
    if (!thread) {
        return;
    }
    struct row row = {.work = *work, .count = 1, .time = duration, .longest = duration};
    row.passed_over = sampling == SAMPLING_PASSED_OVER;
    row.sample_count = sampling == SAMPLING_CHOSEN;
    row.sample_time = row.sample_count * duration;
    row.table = work->kernel                       ? TABLE_KERNELS
                : work->destination != MEMORY_NONE ? TABLE_COPIES
                                                   : TABLE_COMMANDS;
    mutex_lock(&thread->work_lock);
    if (work->kernel && thread->work_total_count >= MOST_WORK_TOTALS &&
        !tfind(&row, &thread->work_totals, compare_keys)) {
        row.work = (struct work){.function = work->function, .kernel = "\"(other kernels)\""};
    }
    thread->work_total_count += merge(&thread->work_totals, &row);
    mutex_unlock(&thread->work_lock);
}

// Takes any row off the tree, or gives null.
static struct row *take_row(void **tree) {
    struct row *row = *tree ? *(struct row **)*tree : NULL;
    if (row) {
        tdelete(row, tree, compare_keys);
    }
    return row;
}

static void take_totals(struct thread *thread, void **tree) {
    for (unsigned function = 0; function < FUNCTION_LIMIT; function++) {
        struct function_total *total = &thread->functions[function];
        struct row row = {
            .work.function = (ur_function_t)function,
            .table = TABLE_FUNCTIONS,
            .count = atomic_exchange(&total->calls, 0),
            .failures = atomic_exchange(&total->failures, 0),
            .time = atomic_exchange(&total->time, 0),
            .longest = atomic_exchange(&total->longest, 0),
        };
        if (row.count > 0) {
            merge(tree, &row);
        }
    }
    mutex_lock(&thread->work_lock);
    for (struct row *row; (row = take_row(&thread->work_totals)); free(row)) {
        merge(tree, row);
    }
    thread->work_total_count = 0;
    mutex_unlock(&thread->work_lock);
}

static int compare_for_tables(const void *first, const void *second) {
    const struct row *a = first;
    const struct row *b = second;
    if (a->table != b->table) {
        return a->table < b->table ? -1 : 1;
    }
    return (a->time < b->time) - (a->time > b->time);
}

// With a point whatever the program's locale.
static void add_thousandths(struct text *text, uint64_t value) {
    text_format(text, " %8" PRIu64 ".%03" PRIu64, value / 1000, value % 1000);
}

static void add_table_heading(struct text *text, enum table table) {
    static const char *const titles[] = {
        "Kernels, by device time", "Copies and fills, by device time",
        "Other commands, by device time", "Functions, by host time"};
    text_format(text, "\n%s\n%10s %12s %12s %12s", titles[table], "count", "total ms", "mean us",
                "longest us");
    if (table == TABLE_KERNELS) {
        text_format(text, " %12s  kernel\n", "group");
    } else if (table == TABLE_COPIES) {
        text_format(text, " %14s %12s  direction\n", "bytes", "GB/s");
    } else if (table == TABLE_COMMANDS) {
        text_add(text, "  command\n");
    } else {
        text_format(text, " %12s  function\n", "failed");
    }
}

static void add_row(struct text *text, const struct row *row) {
    text_format(text, "%10" PRIu64, row->count);
    add_thousandths(text, row->time / 1000);
    add_thousandths(text, row->time / row->count);
    add_thousandths(text, row->longest);
    if (row->table == TABLE_FUNCTIONS) {
        text_format(text, " %12" PRIu64 "  %s\n", row->failures,
                    print_function_name(row->work.function));
        return;
    }
    if (row->table == TABLE_KERNELS) {
        struct text group = {0};
        work_add_size(&group, &row->work, row->work.group_size);
        text_format(text, " %12s", text_string(&group));
        text_deinit(&group);
    } else if (row->table == TABLE_COPIES && row->time > 0) {
        text_format(text, " %14" PRIu64, row->work.bytes);
        add_thousandths(text, (uint64_t)(1000 * (double)row->work.bytes / (double)row->time));
    } else if (row->table == TABLE_COPIES) {
        text_format(text, " %14" PRIu64 " %12s", row->work.bytes, "-");
    }
    text_add(text, "  ");
    work_add_name(text, &row->work);
    text_add(text, "\n");
}

static void add_usage(struct text *text) {
    struct usage usage[MEMORY_KIND_COUNT];
    allocations_take_usage(usage);
    text_format(text, "\nPeak USM\n%10s %14s %14s  kind\n", "count", "peak bytes", "bytes left");
    for (unsigned i = 1; i <= MEMORY_KIND_COUNT; i++) {
        enum memory_kind kind = i % MEMORY_KIND_COUNT;
        if (usage[kind].peak > 0 || kind == MEMORY_NONE) {
            text_format(text, "%10" PRIu64 " %14" PRIu64 " %14" PRIu64 "  %s\n",
                        usage[kind].allocations, usage[kind].peak, usage[kind].bytes,
                        memory_kind_name(kind));
        }
    }
}

static void add_tables(struct text *text, struct rows *rows) {
    uint64_t host_time = 0;
    uint64_t device_time = 0;
    ARRAY_FOR_EACH(row, rows) {
        *(row->table == TABLE_FUNCTIONS ? &host_time : &device_time) += row->time;
    }
    text_format(text, "\n %12s %12s %12s\n", "elapsed ms", "in calls ms", "device ms");
    add_thousandths(text, (clock_now() - start_time) / 1000);
    add_thousandths(text, host_time / 1000);
    add_thousandths(text, device_time / 1000);
    text_add(text, "\n");
    if (rows->count > 0) {
        qsort(rows->items, rows->count, sizeof *rows->items, compare_for_tables);
    }
    ARRAY_FOR_EACH(row, rows) {
        if (row == rows->items || row[-1].table != row->table) {
            add_table_heading(text, row->table);
        }
        add_row(text, row);
    }
}

// With no sample yet, the launches that were timed before stand in.
static void add_estimate(struct row *row) {
    uint64_t count = row->sample_count > 0 ? row->sample_count : row->count - row->passed_over;
    uint64_t time = row->sample_count > 0 ? row->sample_time : row->time;
    if (count > 0) {
        row->time += (uint64_t)((double)time * (double)row->passed_over / (double)count);
    }
}

void summary_end(uint64_t untimed) {
    void *tree = NULL;
    for (struct thread *thread = thread_list(); thread; thread = thread->next) {
        take_totals(thread, &tree);
    }
    struct rows rows = {0};
    uint64_t passed_over = 0;
    for (struct row *row; (row = take_row(&tree)); free(row)) {
        add_estimate(row);
        passed_over += row->passed_over;
        ARRAY_PUSH(&rows, *row);
    }
    struct text text = {0};
    if (!has_heading) {
        identity_add_heading(&text, "summary");
    }
    add_tables(&text, &rows);
    add_usage(&text);
    if (passed_over > 0) {
        text_format(&text,
                    "\nLaunches of short kernels whose times are estimated from a sample: %" PRIu64
                    "\n",
                    passed_over);
    }
    if (untimed > 0) {
        text_format(&text, "\nCommands left out because they have no device times: %" PRIu64 "\n",
                    untimed);
    }
    output_append(text.data, text.size);
    text_deinit(&text);
    ARRAY_DEINIT(&rows);
}
