#include "spaces/loop_text.h"

#include "spaces/team_text.h"
#include "util/numbers.h"

#include <string.h>

static const char gpu_groups[] =
    "\n#define YOKE_GROUP ((int64_t)yoke_group_id(0))\n"
    "#define YOKE_MEMBER ((uint32_t)yoke_local_id(0))\n"
    "#define YOKE_MEMBERS ((uint32_t)yoke_local_size(0))\n"
    // In each round, the lower half of what is left takes in the upper.
    "#define YOKE_IN_HALVES(take_in) "
    "for (uint32_t yoke_left = YOKE_MEMBERS; yoke_left > 1; yoke_left = (yoke_left + 1) / 2) { "
    "const uint32_t yoke_mate = YOKE_MEMBER + (yoke_left + 1) / 2; "
    "yoke_group_barrier(); if (yoke_mate < yoke_left) { take_in; } }\n";
static const char cpu_groups[] = "\n#define YOKE_GROUP ((int64_t)yoke_global_id(0))\n"
                                 "#define YOKE_MEMBER 0U\n"
                                 "#define YOKE_MEMBERS 1U\n";

static const char *const lowest[] = {
    [YOKE_INT32] = "INT32_MIN", [YOKE_UINT32] = "0",        [YOKE_INT64] = "INT64_MIN",
    [YOKE_UINT64] = "0",        [YOKE_FLOAT] = "-INFINITY", [YOKE_DOUBLE] = "-INFINITY",
};
static const char *const highest[] = {
    [YOKE_INT32] = "INT32_MAX",   [YOKE_UINT32] = "UINT32_MAX", [YOKE_INT64] = "INT64_MAX",
    [YOKE_UINT64] = "UINT64_MAX", [YOKE_FLOAT] = "INFINITY",    [YOKE_DOUBLE] = "INFINITY",
};

static const char *after(const char *string) {
    return string + strlen(string) + 1;
}

static const char *identity_of(const struct result *result) {
    switch (result->operation) {
    case OPERATION_SUM:
        return "0";
    case OPERATION_MIN:
        return highest[result->item->scalar];
    case OPERATION_MAX:
        return lowest[result->item->scalar];
    case OPERATION_LOCATION:
        return "-1";
    default:
        return after(after(result->item->type));
    }
}

static const char *word_for(const struct result *result, char letter) {
    const yoke_argument_t *item = result->item;
    switch (letter) {
    case 'T':
        return item->type ? item->type : scalar_name(item->scalar);
    case 'U':
        return scalar_name(scalar_unsigned(item->scalar));
    case 'E':
        return identity_of(result);
    case 'F':
        return after(item->type);
    case 'C':
        return result->operation == OPERATION_MIN ? "<" : ">";
    default:
        return item->name;
    }
}

// Writes `format`, with a result's name for @N, its type for @T, and for @U the type in which its
// sums wrap; its identity for @E, its own function for @F, and its comparison for @C; its number
// for @I, and its offset in a record for @O.
static void write_result(const struct loop_text *text, const struct result *result,
                         const char *format) {
    for (; *format; format++) {
        if (*format != '@') {
            fputc(*format, text->out);
        } else if (*++format == 'I') {
            fprintf(text->out, "%td", result - text->recipe->results->of);
        } else if (*format == 'O') {
            fprintf(text->out, "%zu", result->offset);
        } else {
            names_write(text->names, word_for(result, *format), text->out);
        }
    }
}

static void write_results(const struct loop_text *text, const char *format) {
    const struct results *results = text->recipe->results;
    for (size_t i = 0; i < results->count; i++) {
        write_result(text, &results->of[i], format);
    }
}

// A result's parameter has its variable's value. That may start every part of a minimum, a maximum
// or a location, but only one part of the others, which is in the last fold. The parts are copies,
// in a block of their own, since PoCL lets a group's items share a struct that is a parameter.
static void write_starts(const struct loop_text *text) {
    const struct results *results = text->recipe->results;
    for (size_t i = 0; i < results->count; i++) {
        const struct result *result = &results->of[i];
        bool counts_once = result->operation == OPERATION_SUM || result->operation == OPERATION_OWN;
        write_result(text, result, "@T yoke_first_@I = @N; ");
        if (result->is_left_in_place || (counts_once && !results->is_folded_in_place)) {
            write_result(text, result, "yoke_first_@I = (@E); ");
        } else if (counts_once) {
            write_result(text, result,
                         "if (yoke_relay.earlier_count < 0 || YOKE_MEMBER > 0) { "
                         "yoke_first_@I = (@E); } ");
        }
    }
    fputs("{ ", text->out);
    write_results(text, "@T @N = yoke_first_@I; ");
}

// Combines each result with its yoke_other_@I. source.c gives the rule for a NaN.
static void write_combining(const struct loop_text *text) {
    const struct results *results = text->recipe->results;
    for (size_t i = 0; i < results->count; i++) {
        const struct result *result = &results->of[i];
        if (i + 1 < results->count && result[1].operation == OPERATION_LOCATION) {
            write_result(
                text, result,
                "if (@N == yoke_other_@I || (@N != @N && yoke_other_@I != yoke_other_@I) ? ");
            write_result(text, &result[1], "yoke_other_@I < @N : ");
            write_result(text, result,
                         "yoke_other_@I @C @N || YOKE_TAKES_NAN(@N, yoke_other_@I, yoke_first_@I)) "
                         "{ @N = yoke_other_@I; ");
            write_result(text, &results->of[++i], "@N = yoke_other_@I; } ");
        } else {
            static const char *const steps[] = {
                [OPERATION_SUM] = "@N = (@T)((@U)@N + (@U)yoke_other_@I); ",
                [OPERATION_MIN] = "@N = YOKE_LEAST(@N, yoke_other_@I, yoke_first_@I); ",
                [OPERATION_MAX] = "@N = YOKE_MOST(@N, yoke_other_@I, yoke_first_@I); ",
                [OPERATION_OWN] = "@N = @F(@N, yoke_other_@I); ",
            };
            write_result(text, result, steps[result->operation]);
        }
    }
}

static void write_taking_in_records(const struct loop_text *text) {
    fputs("for (int64_t yoke_next = YOKE_MEMBER; yoke_next < yoke_relay.earlier_count; "
          "yoke_next += YOKE_MEMBERS) { ",
          text->out);
    write_results(text, "const @T yoke_other_@I = "
                        "*(YOKE_GLOBAL @T *)(yoke_relay.earlier + yoke_next * yoke_record + @O); ");
    write_combining(text);
    fputs("} ", text->out);
}

// Leaves the group's results with its first item.
static void write_group_fold(const struct loop_text *text) {
    write_results(text, "YOKE_LOCAL @T *yoke_of_@I = "
                        "(YOKE_LOCAL @T *)((YOKE_LOCAL char *)yoke_cells + @O * YOKE_MEMBERS); "
                        "yoke_of_@I[YOKE_MEMBER] = @N; ");
    fputs("YOKE_IN_HALVES(", text->out);
    write_results(text, "const @T yoke_other_@I = yoke_of_@I[yoke_mate]; ");
    write_combining(text);
    write_results(text, "yoke_of_@I[YOKE_MEMBER] = @N; ");
    fputs(") ", text->out);
}

// Neighbours store the record together, so that it crosses the bus to the host in one piece.
static void write_record_for_host(const struct loop_text *text) {
    fputs("yoke_group_barrier(); if (YOKE_MEMBER == 0) { ", text->out);
    write_results(text, "*(YOKE_LOCAL @T *)((YOKE_LOCAL char *)yoke_cells + @O) = @N; ");
    fputs("} yoke_group_barrier(); "
          "for (uint32_t yoke_word = YOKE_MEMBER; yoke_word < yoke_record / 4; "
          "yoke_word += YOKE_MEMBERS) "
          "((YOKE_GLOBAL uint32_t *)(yoke_relay.records + YOKE_GROUP * yoke_record))[yoke_word] = "
          "((YOKE_LOCAL uint32_t *)yoke_cells)[yoke_word]; ",
          text->out);
}

static void write_record_and_destinations(const struct loop_text *text) {
    const struct results *results = text->recipe->results;
    fputs("if (YOKE_MEMBER == 0 && yoke_relay.records != 0) { ", text->out);
    write_results(text,
                  "*(YOKE_GLOBAL @T *)(yoke_relay.records + YOKE_GROUP * yoke_record + @O) = @N; ");
    fputs("} if (YOKE_MEMBER == 0 && yoke_relay.earlier_count >= 0) { ", text->out);
    for (size_t i = 0; i < results->count; i++) {
        if (results->of[i].is_left_in_place) {
            write_result(text, &results->of[i],
                         "*(YOKE_GLOBAL @T *)yoke_relay.destinations[@I] = @N; ");
        }
    }
    fputs("} ", text->out);
}

static void write_ending(const struct loop_text *text) {
    const struct recipe *recipe = text->recipe;
    if (!text->for_cpu) {
        write_group_fold(text);
    }
    if (text->for_cpu || recipe->results->is_folded_in_place ||
        recipe->sharing == SHARING_BY_CHUNK) {
        write_record_and_destinations(text);
    } else {
        write_record_for_host(text);
    }
}

// The text around a turn, which may use yoke_nx, yoke_ny and yoke_all.
struct turns {
    const char *opening;
    const char *indices[3];
    const char *closing;
};

static const struct turns *turns_of(const struct loop_text *text) {
    static const struct turns one_each = {
        "if (YOKE_ITEM(0) < yoke_nx YOKE_IS_WITHIN_OTHERS) { ",
        {"YOKE_ITEM(0)", "YOKE_ITEM(1)", "YOKE_ITEM(2)"},
        "} ",
    };
    static const char stride[] =
        "for (int64_t yoke_next = YOKE_ITEM(0); yoke_next < yoke_all; "
        "yoke_next += (int64_t)(yoke_group_count(0) * yoke_local_size(0))) { ";
    static const struct turns strided_row = {stride, {"yoke_next"}, "} "};
    static const struct turns strided_box = {
        stride,
        {"yoke_next % yoke_nx", "yoke_next / yoke_nx % yoke_ny", "yoke_next / yoke_nx / yoke_ny"},
        "} ",
    };
    // The barrier keeps the next turn out of the team's arrays.
    static const struct turns teams = {
        "for (int64_t yoke_next = YOKE_GROUP; yoke_next < yoke_all; "
        "yoke_next += (int64_t)yoke_group_count(0)) { ",
        {"yoke_next"},
        "yoke_group_barrier(); } ",
    };
    static const struct turns chunks = {
        "const int64_t yoke_stop = min(yoke_all, (YOKE_GROUP + 1) * yoke_relay.chunk_length); "
        "for (int64_t yoke_next = YOKE_GROUP * yoke_relay.chunk_length + YOKE_MEMBER; "
        "yoke_next < yoke_stop; yoke_next += YOKE_MEMBERS) { bool yoke_holds = false; ",
        {"yoke_next"},
        "((YOKE_GLOBAL uint8_t *)yoke_relay.marks)[yoke_next] = yoke_holds; "
        "yoke_marked += yoke_holds; } ",
    };
    // The inner loop counts in a signed variable, or gcc cannot follow the body's addresses well
    // enough to vectorise it. Long shares start on whole lines of the cache.
    static const struct turns shares = {
        "if (yoke_all > 0) { "
        "int64_t yoke_each = (yoke_all - 1) / (int64_t)yoke_global_size(0) + 1; "
        "yoke_each += yoke_each > 1024 ? -yoke_each & 15 : 0; "
        "int64_t yoke_left = min(yoke_each, yoke_all - YOKE_GROUP * yoke_each), "
        "yoke_x = YOKE_GROUP * yoke_each % yoke_nx, "
        "yoke_y = YOKE_GROUP * yoke_each / yoke_nx % yoke_ny, "
        "yoke_z = YOKE_GROUP * yoke_each / yoke_nx / yoke_ny; "
        "while (yoke_left > 0) { "
        "const int64_t yoke_stop = min(yoke_nx, yoke_x + yoke_left); "
        "yoke_left -= yoke_stop - yoke_x; "
        "for (; yoke_x < yoke_stop; yoke_x++) { ",
        {"yoke_x", "yoke_y", "yoke_z"},
        "} yoke_x = 0; if (++yoke_y == yoke_ny) { yoke_y = 0; yoke_z++; } } } ",
    };
    const struct recipe *recipe = text->recipe;
    return recipe->sharing == SHARING_BY_CHUNK  ? &chunks
           : text->for_cpu                      ? &shares
           : recipe->sharing == SHARING_BY_TEAM ? &teams
           : recipe->results->count == 0        ? &one_each
           : recipe->dimensions == 1            ? &strided_row
                                                : &strided_box;
}

size_t loop_text_cell_size(const struct recipe *recipe) {
    return size_max(recipe->results->record_size,
                    recipe->sharing == SHARING_BY_TEAM ? sizeof(uint64_t) : 0);
}

size_t loop_text_parameters(const struct recipe *recipe) {
    return 1 + (recipe->results->count > 0) + (loop_text_cell_size(recipe) > 0);
}

void loop_text_declare(const struct loop_text *text, const char *kernel) {
    FILE *out = text->out;
    const struct recipe *recipe = text->recipe;
    fprintf(out, "typedef struct { struct { int64_t %scount; } of[%u]; } yoke_bounds_t; ",
            recipe->starts_at_zero ? "" : "first, ", recipe->dimensions);
    if (recipe->results->count > 0) {
        fprintf(out,
                "typedef struct { uint64_t records, earlier; int64_t earlier_count, chunk_length; "
                "uint64_t marks, destinations[%zu]; } yoke_relay_t; enum { yoke_record = %zu }; ",
                recipe->results->count, recipe->results->record_size);
    }
    // A GPU's loop checks its own bounds, and a plain kernel would check the first again.
    bool is_plain = text->for_cpu && recipe->sharing != SHARING_BY_TEAM;
    fprintf(out, "%s(%s", is_plain ? "YOKE_KERNEL" : "YOKE_GROUP_KERNEL", kernel);
}

void loop_text_define(const struct loop_text *text) {
    fputs(text->for_cpu ? cpu_groups : gpu_groups, text->out);
    fputs("#define YOKE_IS_WITHIN_OTHERS", text->out);
    for (unsigned d = 1; d < text->recipe->dimensions; d++) {
        fprintf(text->out, " && YOKE_ITEM(%u) < YOKE_LENGTH(%u)", d, d);
    }
    fputs("\n", text->out);
    if (text->recipe->sharing == SHARING_BY_TEAM) {
        team_text_define(text->out, text->for_cpu);
    }
}

const char *const *loop_text_open(const struct loop_text *text) {
    FILE *out = text->out;
    const struct recipe *recipe = text->recipe;
    bool has_cells = !text->for_cpu && loop_text_cell_size(recipe) > 0;
    fprintf(out, ", (yoke_bounds_t, yoke_bounds)%s%s) { ",
            recipe->results->count > 0 ? ", (yoke_relay_t, yoke_relay)" : "",
            has_cells ? ", (YOKE_LOCAL_ARGUMENT(uint64_t), yoke_cells)" : "");
    fprintf(out,
            "const int64_t yoke_nx = YOKE_LENGTH(0), yoke_ny = %s, "
            "yoke_all = yoke_nx * yoke_ny * %s; (void)yoke_all; ",
            recipe->dimensions > 1 ? "YOKE_LENGTH(1)" : "1",
            recipe->dimensions > 2 ? "YOKE_LENGTH(2)" : "1");
    write_starts(text);
    if (recipe->results->is_folded_in_place) {
        write_taking_in_records(text);
    }
    fputs(turns_of(text)->opening, out);
    return turns_of(text)->indices;
}

void loop_text_close(const struct loop_text *text) {
    const struct results *results = text->recipe->results;
    fputs(turns_of(text)->closing, text->out);
    if (results->count > 0) {
        write_ending(text);
    }
    fputs("} }\n", text->out);
}
