#include "spaces/source.h"

#include "spaces/sizes.h"
#include "spaces/view.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MAX_PARAMETERS 32 // Of a portable kernel.
#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789"

static const char preamble[] =
    "typedef struct { int64_t extent[3], stride[3]; } yoke_shape_t;\n"
    "typedef struct { int64_t first[3], count[3]; } yoke_bounds_t;\n"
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
        fprintf(out, ", (YOKE_GLOBAL %s *const, %s), (const yoke_shape_t, %s_shape)", type, name,
                name);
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
    fprintf(out, "%s(%s", has_barriers ? "YOKE_GROUP_KERNEL" : "YOKE_KERNEL", kernel);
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
    fprintf(out, ", (const yoke_bounds_t, yoke_bounds)%s%s) { ",
            recipe->reductions > 0 ? ", (YOKE_GLOBAL uint64_t *, yoke_partials)" : "",
            has_barriers ? ", (YOKE_LOCAL_ARGUMENT(uint64_t), yoke_cells)" : "");
    return YOKE_OK;
}

// `steps` are each dimension's distance from its first index. `continue` ends one turn.
static void write_turn(FILE *out, const struct recipe *recipe, const char *const steps[3]) {
    for (unsigned d = 0; d < recipe->dimensions; d++) {
        fprintf(out, "const int64_t %s = yoke_bounds.first[%u] + (int64_t)(%s); (void)%s; ",
                recipe->ranges[d].name, d, steps[d], recipe->ranges[d].name);
    }
    fputs("do {", out);
    write_source(out, &recipe->call->site->source);
    write_position(out, &recipe->call->site->source);
    fputs("; } while (0); ", out);
}

static void write_plain_loop(FILE *out, const struct recipe *recipe, bool for_cpu) {
    static const char *const ids[] = {"yoke_global_id(0)", "yoke_global_id(1)",
                                      "yoke_global_id(2)"};
    for (unsigned d = 0; d < recipe->dimensions && !for_cpu; d++) {
        fprintf(out, "if ((int64_t)%s >= yoke_bounds.count[%u]) return; ", ids[d], d);
    }
    write_turn(out, recipe, ids);
}

// Writes `format` for each reduction, with @T for its type, @N for its name, @I for its number, @C
// for their count, and @F for the function that combines two results.
static void write_for_reductions(FILE *out, const struct recipe *recipe, const char *format) {
    size_t number = 0;
    for (size_t i = 0; i < recipe->call->argument_count; i++) {
        const yoke_argument_t *argument = &recipe->call->arguments[i];
        for (const char *next = format; is_reduction(argument) && *next; next++) {
            if (*next != '@') {
                fputc(*next, out);
            } else if (*++next == 'I' || *next == 'C') {
                fprintf(out, "%zu", *next == 'I' ? number : recipe->reductions);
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

#define COUNT_ALL "yoke_bounds.count[0] * yoke_bounds.count[1] * yoke_bounds.count[2]"

// Each item takes one contiguous share of the range, a row at a time.
static void write_cpu_reduction(FILE *out, const struct recipe *recipe) {
    static const char *const steps[] = {"yoke_x", "yoke_row % yoke_bounds.count[1]",
                                        "yoke_row / yoke_bounds.count[1]"};
    fputs("const int64_t yoke_all = " COUNT_ALL ", yoke_me = (int64_t)yoke_global_id(0); "
          "const int64_t yoke_shares = (int64_t)yoke_global_size(0); "
          "const int64_t yoke_each = yoke_all / yoke_shares, yoke_more = yoke_all % yoke_shares; "
          "int64_t yoke_next = yoke_me * yoke_each + min(yoke_me, yoke_more); "
          "const int64_t yoke_end = yoke_next + yoke_each + (yoke_me < yoke_more); "
          "while (yoke_next < yoke_end) { "
          "const int64_t yoke_row = yoke_next / yoke_bounds.count[0]; (void)yoke_row; "
          "const int64_t yoke_start = yoke_next % yoke_bounds.count[0]; "
          "const int64_t yoke_stop = min(yoke_bounds.count[0], yoke_start + yoke_end - yoke_next); "
          "yoke_next += yoke_stop - yoke_start; "
          "for (int64_t yoke_x = yoke_start; yoke_x < yoke_stop; yoke_x++) { ",
          out);
    write_turn(out, recipe, steps);
    fputs("} } ", out);
    write_for_reductions(out, recipe,
                         "*(YOKE_GLOBAL @T *)(yoke_partials + yoke_me * @C + @I) = @N; ");
}

// The grid strides over the range, and then each group folds its items' results in halves.
static void write_gpu_reduction(FILE *out, const struct recipe *recipe) {
    static const char *const flat[] = {"yoke_next", NULL, NULL};
    static const char *const steps[] = {"yoke_next % yoke_bounds.count[0]",
                                        "yoke_next / yoke_bounds.count[0] % yoke_bounds.count[1]",
                                        "yoke_next / yoke_bounds.count[0] / yoke_bounds.count[1]"};
    fprintf(out,
            "const int64_t yoke_all = %s; "
            "for (int64_t yoke_next = (int64_t)yoke_global_id(0); yoke_next < yoke_all; "
            "yoke_next += (int64_t)yoke_global_size(0)) { ",
            recipe->dimensions == 1 ? "yoke_bounds.count[0]" : COUNT_ALL);
    write_turn(out, recipe, recipe->dimensions == 1 ? flat : steps);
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
    fputs("} yoke_left = yoke_kept; } if (yoke_me == 0) { ", out);
    write_for_reductions(out, recipe,
                         "*(YOKE_GLOBAL @T *)(yoke_partials + yoke_group_id(0) * @C + @I) = @N; ");
    fputs("} ", out);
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
             (int)smaller(strspn(call->site->function, NAME_CHARACTERS), 128), call->site->function,
             call->site->source.line);
    write_position(out, &call->site->source);
    TRY(write_signature(out, recipe, for_cpu, source->kernel));
    if (recipe->reductions == 0) {
        write_plain_loop(out, recipe, for_cpu);
    } else if (for_cpu) {
        write_cpu_reduction(out, recipe);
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
