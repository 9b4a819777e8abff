#include "spaces/source.h"

#include "spaces/view.h"
#include "util/numbers.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MAX_PARAMETERS 32 // Of a portable kernel.
#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789"

static const char preamble[] =
    "typedef struct { int64_t extent[3], stride[3]; } yoke_shape_t;\n"
    "#define YOKE_FIRST(d) yoke_bounds.of[d].first\n"
    "#define YOKE_LENGTH(d) yoke_bounds.of[d].count\n"
    "#define YOKE_ITEM(d) ((int64_t)(yoke_group_id(d) * yoke_local_size(d) + yoke_local_id(d)))\n"
    "#define YOKE_ADD(a, b) ((a) + (b))\n"
    "#define yoke_extent(view, d) (+view##_shape.extent[d])\n"
    "#define yoke_at(view, ...) view[YOKE_OFFSET(view##_shape, __VA_ARGS__, 0, 0, ~)]\n"
    "#define YOKE_OFFSET(shape, i, j, k, ...) "
    "((i) + (j) * shape.stride[1] + (k) * shape.stride[2])\n";

// Makes the compiler's messages about the next line name the program's own file and line.
static void write_position(FILE *out, const yoke_source_t *source) {
    fprintf(out, "\n#line %d \"", source->line > 0 ? source->line : 1);
    for (const char *next = source->file ? source->file : "source"; *next; next++) {
        unsigned char byte = (unsigned char)*next;
        fprintf(out, byte < ' ' || strchr("\"\\?", byte) ? "\\%03o" : "%c", byte);
    }
    fputs("\"\n", out);
}

static yoke_status_t write_source(FILE *out, const yoke_source_t *source) {
    if (!source->text) {
        return fail_null("the text of a source");
    }
    write_position(out, source);
    fputs(source->text, out);
    return YOKE_OK;
}

static yoke_status_t write_parameter(FILE *out, const yoke_argument_t *argument) {
    const char *name = argument->name;
    if (argument->role == YOKE_ROLE_LOCAL_) {
        return fail_invalid("a loop has no local memory; launch a YOKE_GROUP_KERNEL");
    }
    if (name[strspn(name, NAME_CHARACTERS)] != '\0' || (*name >= '0' && *name <= '9')) {
        return fail_invalid("%s is not a name for the body to use; write YOKE_NAMED(name, ...)",
                            name);
    }
    if (!argument->type && argument->scalar == YOKE_NOT_SCALAR) {
        return fail_invalid("%s is not a number or a pointer to numbers; write YOKE_TYPED(type, "
                            "%s), or YOKE_VIEW(type, %s) for a block or a view",
                            name, name, name);
    }
    const char *type = argument->type ? argument->type : scalar_name(argument->scalar);
    if (is_reduction(argument)) {
        fprintf(out, ", (%s, %s)", type, name);
    } else if (argument->role == YOKE_ROLE_VIEW_) {
        fprintf(out, ", (YOKE_GLOBAL %s *const, %s), (yoke_shape_t, %s_shape)", type, name, name);
    } else if (argument->role == YOKE_ROLE_VALUE_) {
        fprintf(out, ", (%s const, %s)", type, name);
    } else if (argument->type) {
        fprintf(out, ", (YOKE_GLOBAL %s const, %s)", type, name);
    } else {
        fprintf(out, ", (YOKE_GLOBAL %s%s *const, %s)",
                argument->role == YOKE_ROLE_CONST_POINTER_ ? "const " : "", type, name);
    }
    return YOKE_OK;
}

static yoke_status_t write_signature(FILE *out, const struct recipe *recipe, bool for_cpu,
                                     const char *kernel) {
    const yoke_call_t_ *call = recipe->call;
    size_t parameters = recipe->reductions > 0 ? 3 : 1;
    bool has_barriers = recipe->reductions > 0 && !for_cpu;
    fprintf(out, "typedef struct { struct { int64_t %scount; } of[%u]; } yoke_bounds_t; ",
            recipe->starts_at_zero ? "" : "first, ", recipe->dimensions);
    // A GPU's loop checks its own bounds, and a plain kernel would check the first again.
    fprintf(out, "%s(%s", for_cpu ? "YOKE_KERNEL" : "YOKE_GROUP_KERNEL", kernel);
    for (size_t i = 0; i < call->argument_count; i++) {
        if (call->arguments[i].role != YOKE_ROLE_SOURCE_) {
            TRY(write_parameter(out, &call->arguments[i]));
            parameters += call->arguments[i].role == YOKE_ROLE_VIEW_ ? 2 : 1;
        }
    }
    if (parameters > MAX_PARAMETERS) {
        return fail_invalid(
            "the loop needs %zu parameters, with two for each view; the limit is %d", parameters,
            MAX_PARAMETERS);
    }
    fprintf(out, ", (yoke_bounds_t, yoke_bounds)%s%s) { ",
            recipe->reductions > 0 ? ", (YOKE_GLOBAL uint32_t *, yoke_partials)" : "",
            has_barriers ? ", (YOKE_LOCAL_ARGUMENT(uint64_t), yoke_cells)" : "");
    return YOKE_OK;
}

// `continue` ends one turn.
static void write_turn(FILE *out, const struct recipe *recipe, const char *const indices[3]) {
    for (unsigned d = 0; d < 3 && d < recipe->dimensions; d++) {
        fprintf(out, "const int64_t %s = %s", recipe->ranges[d].name, indices[d]);
        fprintf(out, recipe->starts_at_zero ? "; " : " + YOKE_FIRST(%u); ", d);
        fprintf(out, "(void)%s; ", recipe->ranges[d].name);
    }
    fputs("do {", out);
    write_source(out, &recipe->call->site->source);
    write_position(out, &recipe->call->site->source);
    fputs("; } while (0); ", out);
}

static void write_gpu_loop(FILE *out, const struct recipe *recipe) {
    static const char *const indices[] = {"YOKE_ITEM(0)", "YOKE_ITEM(1)", "YOKE_ITEM(2)"};
    fputs("if (true", out);
    for (unsigned d = 0; d < 3 && d < recipe->dimensions; d++) {
        fprintf(out, " && %s < YOKE_LENGTH(%u)", indices[d], d);
    }
    fputs(") { ", out);
    write_turn(out, recipe, indices);
    fputs("} ", out);
}

static size_t record_words(const struct recipe *recipe) {
    return recipe->reductions * recipe->cell_size / sizeof(uint32_t);
}

// Writes `format` for each reduction, with @T for its type, @N for its name, @I for its number, @F
// for the function that combines two results, and @O for its offset in a record of @W words.
static void write_for_reductions(FILE *out, const struct recipe *recipe, const char *format) {
    size_t number = 0;
    for (size_t i = 0; i < recipe->call->argument_count; i++) {
        const yoke_argument_t *argument = &recipe->call->arguments[i];
        for (const char *next = format; is_reduction(argument) && *next; next++) {
            if (*next != '@') {
                fputc(*next, out);
            } else if (*++next == 'I') {
                fprintf(out, "%zu", number);
            } else if (*next == 'O') {
                fprintf(out, "%zu", number * recipe->cell_size / sizeof(uint32_t));
            } else if (*next == 'W') {
                fprintf(out, "%zu", record_words(recipe));
            } else if (*next == 'F') {
                fputs(argument->role == YOKE_ROLE_SUM_   ? "YOKE_ADD"
                      : argument->role == YOKE_ROLE_MIN_ ? "min"
                                                         : "max",
                      out);
            } else {
                fputs(*next == 'T' ? scalar_name(argument->scalar) : argument->name, out);
            }
        }
        number += is_reduction(argument);
    }
}

static void write_totals(FILE *out, const struct recipe *recipe) {
    fprintf(out,
            "const int64_t yoke_nx = YOKE_LENGTH(0), yoke_ny = %s, "
            "yoke_all = yoke_nx * yoke_ny * %s; ",
            recipe->dimensions > 1 ? "YOKE_LENGTH(1)" : "1",
            recipe->dimensions > 2 ? "YOKE_LENGTH(2)" : "1");
}

// The inner loop counts in a signed variable, or gcc cannot follow the body's addresses well enough
// to vectorise it. Long shares start on whole lines of the cache.
static void write_cpu_loop(FILE *out, const struct recipe *recipe) {
    static const char *const indices[] = {"yoke_x", "yoke_y", "yoke_z"};
    write_totals(out, recipe);
    fputs("const int64_t yoke_me = (int64_t)yoke_global_id(0), "
          "yoke_shares = (int64_t)yoke_global_size(0); "
          "int64_t yoke_each = (yoke_all - 1) / yoke_shares + 1; "
          "yoke_each += yoke_each > 1024 ? -yoke_each & 15 : 0; "
          "int64_t yoke_left = min(yoke_each, yoke_all - yoke_me * yoke_each), "
          "yoke_x = yoke_me * yoke_each % yoke_nx, "
          "yoke_y = yoke_me * yoke_each / yoke_nx % yoke_ny, "
          "yoke_z = yoke_me * yoke_each / yoke_nx / yoke_ny; "
          "while (yoke_left > 0) { "
          "const int64_t yoke_stop = min(yoke_nx, yoke_x + yoke_left); "
          "yoke_left -= yoke_stop - yoke_x; "
          "for (; yoke_x < yoke_stop; yoke_x++) { ",
          out);
    write_turn(out, recipe, indices);
    fputs("} yoke_x = 0; if (++yoke_y == yoke_ny) { yoke_y = 0; yoke_z++; } } ", out);
    write_for_reductions(out, recipe,
                         "*(YOKE_GLOBAL @T *)(yoke_partials + yoke_me * @W + @O) = @N; ");
}

// The grid strides over the range, and then each group folds its items' results in halves.
static void write_gpu_reduction(FILE *out, const struct recipe *recipe) {
    static const char *const flat[] = {"yoke_next", NULL, NULL};
    static const char *const indices[] = {"yoke_next % yoke_nx", "yoke_next / yoke_nx % yoke_ny",
                                          "yoke_next / yoke_nx / yoke_ny"};
    write_totals(out, recipe);
    fputs("for (int64_t yoke_next = YOKE_ITEM(0); yoke_next < yoke_all; "
          "yoke_next += (int64_t)(yoke_group_count(0) * yoke_local_size(0))) { ",
          out);
    write_turn(out, recipe, recipe->dimensions == 1 ? flat : indices);
    fputs("} const uint32_t yoke_me = (uint32_t)yoke_local_id(0); "
          "uint32_t yoke_left = (uint32_t)yoke_local_size(0); ",
          out);
    write_for_reductions(out, recipe,
                         "YOKE_LOCAL @T *yoke_of_@I = (YOKE_LOCAL @T *)(yoke_cells + @I * "
                         "yoke_left); yoke_of_@I[yoke_me] = @N; ");
    fputs("while (yoke_left > 1) { const uint32_t yoke_kept = (yoke_left + 1) / 2; "
          "yoke_group_barrier(); if (yoke_me + yoke_kept < yoke_left) { ",
          out);
    write_for_reductions(out, recipe,
                         "yoke_of_@I[yoke_me] = @N = @F(@N, yoke_of_@I[yoke_me + yoke_kept]); ");
    // Neighbours store the record together, so that it crosses the bus to the host in one piece.
    fputs("} yoke_left = yoke_kept; } yoke_group_barrier(); "
          "YOKE_LOCAL uint32_t *yoke_record = (YOKE_LOCAL uint32_t *)yoke_cells; "
          "if (yoke_me == 0) { ",
          out);
    write_for_reductions(out, recipe, "*(YOKE_LOCAL @T *)(yoke_record + @O) = @N; ");
    fprintf(out,
            "} yoke_group_barrier(); const uint32_t yoke_words = %zu; "
            "for (uint32_t yoke_at = yoke_me; yoke_at < yoke_words; "
            "yoke_at += (uint32_t)yoke_local_size(0)) "
            "yoke_partials[yoke_group_id(0) * yoke_words + yoke_at] = yoke_record[yoke_at]; ",
            record_words(recipe));
}

static yoke_status_t write_all(FILE *out, const struct recipe *recipe, bool for_cpu,
                               struct written_source *source) {
    const yoke_call_t_ *call = recipe->call;
    fputs(preamble, out);
    for (size_t i = 0; i < call->argument_count; i++) {
        if (call->arguments[i].role == YOKE_ROLE_SOURCE_) {
            TRY(write_source(out, call->arguments[i].value));
        } else if (recipe->kernels && is_reduction(&call->arguments[i])) {
            return fail_invalid("%s is a reduction, which only a loop has",
                                call->arguments[i].name);
        }
    }
    if (recipe->kernels) {
        snprintf(source->kernel, sizeof source->kernel, "%s", call->site->source.text);
        return write_source(out, recipe->kernels);
    }
    // Profilers and traces show this name.
    snprintf(source->kernel, sizeof source->kernel, "%.*s_loop_%d",
             (int)size_min(strspn(call->site->function, NAME_CHARACTERS), 128),
             call->site->function, call->site->source.line);
    write_position(out, &call->site->source);
    TRY(write_signature(out, recipe, for_cpu, source->kernel));
    if (for_cpu) {
        write_cpu_loop(out, recipe);
    } else if (recipe->reductions == 0) {
        write_gpu_loop(out, recipe);
    } else {
        write_gpu_reduction(out, recipe);
    }
    fputs("}\n", out);
    return YOKE_OK;
}

yoke_status_t source_write(const struct recipe *recipe, bool for_cpu,
                           struct written_source *source) {
    size_t size;
    source->text = NULL;
    FILE *out = open_memstream(&source->text, &size);
    if (!out) {
        return fail_out_of_memory();
    }
    yoke_status_t status = write_all(out, recipe, for_cpu, source);
    bool is_short = ferror(out);
    if ((fclose(out) != 0 || is_short || !source->text) && status == YOKE_OK) {
        status = fail_out_of_memory();
    }
    if (status != YOKE_OK) {
        free(source->text);
    }
    return status;
}
