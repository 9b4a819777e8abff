#include "spaces/source.h"

#include "spaces/body.h"
#include "spaces/names.h"
#include "spaces/original_lines.h"
#include "spaces/parameters.h"
#include "spaces/scalar.h"
#include "util/hash.h"
#include "util/numbers.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789"

// Every partial minimum or maximum starts from the variable's value. If that is a number, a NaN
// among them is one that the body keeps. If it is a NaN, a number shows that the body drops those.
// The variable arguments have a name, since NVIDIA's OpenCL takes no other form.
static const char preamble[] =
    "typedef struct { int64_t extent[3], stride[3]; } yoke_shape_t;\n"
    "#define YOKE_FIRST(d) yoke_bounds.of[d].first\n"
    "#define YOKE_LENGTH(d) yoke_bounds.of[d].count\n"
    "#define YOKE_ITEM(d) ((int64_t)(yoke_group_id(d) * yoke_local_size(d) + yoke_local_id(d)))\n"
    "#define YOKE_ADD(a, b, first) ((a) + (b))\n"
    "#define YOKE_TAKES_NAN(a, b, first) (first == first ? b != b : a != a)\n"
    "#define YOKE_LEAST(a, b, first) (b < a || YOKE_TAKES_NAN(a, b, first) ? b : a)\n"
    "#define YOKE_MOST(a, b, first) (b > a || YOKE_TAKES_NAN(a, b, first) ? b : a)\n"
    "#define yoke_extent(view, d) (+view##_shape.extent[d])\n"
    "#define yoke_at(view, at...) view[YOKE_OFFSET(view##_shape, at, 0, 0, ~)]\n"
    "#define YOKE_OFFSET(shape, i, j, k, rest...) "
    "((i) + (j) * shape.stride[1] + (k) * shape.stride[2])\n";

struct writer {
    FILE *out;
    const struct recipe *recipe;
    struct names names;
    bool with_positions;
};

// Starts a line, which the compiler's messages call by the program's own file and that number.
static void write_position(const struct writer *writer, const char *file, int line) {
    FILE *out = writer->out;
    fputs("\n", out);
    if (!writer->with_positions) {
        return;
    }
    fprintf(out, "#line %d \"", line > 0 ? line : 1);
    for (const char *next = file ? file : "source"; *next; next++) {
        unsigned char byte = (unsigned char)*next;
        fprintf(out, byte < ' ' || strchr("\"\\?", byte) ? "\\%03o" : "%c", byte);
    }
    fputs("\"\n", out);
}

static void write_site_position(const struct writer *writer) {
    const yoke_source_t *site = &writer->recipe->call->site->source;
    write_position(writer, site->file, site->line);
}

// Writes `format`, with each $ replaced by the next of the program's own words.
static void write_with(const struct writer *writer, const char *format, const char *const *words) {
    for (; *format; format++) {
        if (*format == '$') {
            names_write(&writer->names, *words++, writer->out);
        } else {
            fputc(*format, writer->out);
        }
    }
}

static void write_source(const struct writer *writer, const yoke_source_t *source) {
    SCOPED_TEXT(lines);
    int line = writer->with_positions ? original_lines(source, &lines) : 0;
    write_position(writer, source->file, line > 0 ? line : source->line);
    names_write(&writer->names, line > 0 ? lines.data : source->text, writer->out);
}

static yoke_status_t write_parameter(const struct writer *writer, const yoke_argument_t *argument) {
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
    const char *format = ", (YOKE_GLOBAL $ *const, $)";
    if (is_reduction(argument)) {
        format = ", ($, $)";
    } else if (argument->role == YOKE_ROLE_VIEW_) {
        format = ", (YOKE_GLOBAL $ *const, $), (yoke_shape_t, $_shape)";
    } else if (argument->role == YOKE_ROLE_VALUE_) {
        format = ", ($ const, $)";
    } else if (argument->type) {
        format = ", (YOKE_GLOBAL $ const, $)";
    } else if (argument->role == YOKE_ROLE_CONST_POINTER_) {
        format = ", (YOKE_GLOBAL const $ *const, $)";
    }
    write_with(writer, format, (const char *[]){type, name, name});
    return YOKE_OK;
}

static yoke_status_t write_signature(const struct writer *writer, bool for_cpu,
                                     const char *kernel) {
    FILE *out = writer->out;
    const struct recipe *recipe = writer->recipe;
    const yoke_call_t_ *call = recipe->call;
    size_t parameters = recipe->reductions > 0 ? 3 : 1;
    bool has_barriers = recipe->reductions > 0 && !for_cpu;
    fprintf(out, "typedef struct { struct { int64_t %scount; } of[%u]; } yoke_bounds_t; ",
            recipe->starts_at_zero ? "" : "first, ", recipe->dimensions);
    // A GPU's loop checks its own bounds, and a plain kernel would check the first again.
    fprintf(out, "%s(%s", for_cpu ? "YOKE_KERNEL" : "YOKE_GROUP_KERNEL", kernel);
    for (size_t i = 0; i < call->argument_count; i++) {
        if (call->arguments[i].role != YOKE_ROLE_SOURCE_) {
            TRY(write_parameter(writer, &call->arguments[i]));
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

// `continue` ends one turn, and so does `return`, also in a loop of the body's own.
static void write_turn(const struct writer *writer, const char *const indices[3]) {
    FILE *out = writer->out;
    const struct recipe *recipe = writer->recipe;
    for (unsigned d = 0; d < 3 && d < recipe->dimensions; d++) {
        write_with(writer, "const int64_t $ = ", &recipe->ranges[d].name);
        fputs(indices[d], out);
        fprintf(out, recipe->starts_at_zero ? "; " : " + YOKE_FIRST(%u); ", d);
        write_with(writer, "(void)$; ", &recipe->ranges[d].name);
    }
    fputs("do {\n#define return goto yoke_end_of_turn", out);
    write_source(writer, &recipe->call->site->source);
    fputs("\n#undef return", out);
    write_site_position(writer);
    fputs("; goto yoke_end_of_turn; } while (0); yoke_end_of_turn:; ", out);
}

static void write_gpu_loop(const struct writer *writer) {
    static const char *const indices[] = {"YOKE_ITEM(0)", "YOKE_ITEM(1)", "YOKE_ITEM(2)"};
    FILE *out = writer->out;
    const struct recipe *recipe = writer->recipe;
    fputs("if (true", out);
    for (unsigned d = 0; d < 3 && d < recipe->dimensions; d++) {
        fprintf(out, " && %s < YOKE_LENGTH(%u)", indices[d], d);
    }
    fputs(") { ", out);
    write_turn(writer, indices);
    fputs("} ", out);
}

static size_t record_words(const struct recipe *recipe) {
    return recipe->reductions * recipe->cell_size / sizeof(uint32_t);
}

// Writes `format` for each reduction, with @T for its type, @N for its name, @I for its number, @F
// for the function that combines two results, and @O for its offset in a record of @W words.
static void write_for_reductions(const struct writer *writer, const char *format) {
    FILE *out = writer->out;
    const struct recipe *recipe = writer->recipe;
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
                static const char *const folds[] = {"YOKE_ADD", "YOKE_LEAST", "YOKE_MOST"};
                fputs(folds[reduction_operation(argument) - YOKE_ROLE_SUM_], out);
            } else {
                names_write(&writer->names,
                            *next == 'T' ? scalar_name(argument->scalar) : argument->name, out);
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
static void write_cpu_loop(const struct writer *writer) {
    static const char *const indices[] = {"yoke_x", "yoke_y", "yoke_z"};
    FILE *out = writer->out;
    const struct recipe *recipe = writer->recipe;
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
    write_turn(writer, indices);
    fputs("} yoke_x = 0; if (++yoke_y == yoke_ny) { yoke_y = 0; yoke_z++; } } ", out);
    write_for_reductions(writer, "*(YOKE_GLOBAL @T *)(yoke_partials + yoke_me * @W + @O) = @N; ");
}

// The grid strides over the range, and then each group folds its items' results in halves.
static void write_gpu_reduction(const struct writer *writer) {
    static const char *const flat[] = {"yoke_next", NULL, NULL};
    static const char *const indices[] = {"yoke_next % yoke_nx", "yoke_next / yoke_nx % yoke_ny",
                                          "yoke_next / yoke_nx / yoke_ny"};
    FILE *out = writer->out;
    const struct recipe *recipe = writer->recipe;
    write_totals(out, recipe);
    write_for_reductions(writer, "const @T yoke_first_@I = @N; (void)yoke_first_@I; ");
    fputs("for (int64_t yoke_next = YOKE_ITEM(0); yoke_next < yoke_all; "
          "yoke_next += (int64_t)(yoke_group_count(0) * yoke_local_size(0))) { ",
          out);
    write_turn(writer, recipe->dimensions == 1 ? flat : indices);
    fputs("} const uint32_t yoke_me = (uint32_t)yoke_local_id(0); "
          "uint32_t yoke_left = (uint32_t)yoke_local_size(0); ",
          out);
    write_for_reductions(writer, "YOKE_LOCAL @T *yoke_of_@I = (YOKE_LOCAL @T *)(yoke_cells + @I * "
                                 "yoke_left); yoke_of_@I[yoke_me] = @N; ");
    fputs("while (yoke_left > 1) { const uint32_t yoke_kept = (yoke_left + 1) / 2; "
          "yoke_group_barrier(); if (yoke_me + yoke_kept < yoke_left) { ",
          out);
    write_for_reductions(writer,
                         "const @T yoke_other_@I = yoke_of_@I[yoke_me + yoke_kept]; "
                         "yoke_of_@I[yoke_me] = @N = @F(@N, yoke_other_@I, yoke_first_@I); ");
    // Neighbours store the record together, so that it crosses the bus to the host in one piece.
    fputs("} yoke_left = yoke_kept; } yoke_group_barrier(); "
          "YOKE_LOCAL uint32_t *yoke_record = (YOKE_LOCAL uint32_t *)yoke_cells; "
          "if (yoke_me == 0) { ",
          out);
    write_for_reductions(writer, "*(YOKE_LOCAL @T *)(yoke_record + @O) = @N; ");
    fprintf(out,
            "} yoke_group_barrier(); const uint32_t yoke_words = %zu; "
            "for (uint32_t yoke_at = yoke_me; yoke_at < yoke_words; "
            "yoke_at += (uint32_t)yoke_local_size(0)) "
            "yoke_partials[yoke_group_id(0) * yoke_words + yoke_at] = yoke_record[yoke_at]; ",
            record_words(recipe));
}

static yoke_status_t write_all(const struct writer *writer, bool for_cpu,
                               struct written_source *source) {
    const struct recipe *recipe = writer->recipe;
    const yoke_call_t_ *call = recipe->call;
    const char *own = call->site->source.text;
    fputs(preamble, writer->out);
    for (size_t i = 0; i < call->argument_count; i++) {
        if (call->arguments[i].role == YOKE_ROLE_SOURCE_) {
            write_source(writer, call->arguments[i].value);
        } else if (recipe->kernels && is_reduction(&call->arguments[i])) {
            return fail_invalid("%s is a reduction, which only a loop has",
                                call->arguments[i].name);
        }
    }
    if (recipe->kernels) {
        snprintf(source->kernel, sizeof source->kernel, "%s", own);
        write_source(writer, recipe->kernels);
        return YOKE_OK;
    }
    if (body_breaks_out(own)) {
        return fail_invalid("break cannot end a parallel loop; continue ends one turn of it");
    }
    // Profilers and traces show this name. The number tells a function's loops apart.
    snprintf(source->kernel, sizeof source->kernel, "%.*s_loop_%u",
             (int)size_min(strspn(call->site->function, NAME_CHARACTERS), 128),
             call->site->function, (unsigned)(hash_bytes(HASH_START, own, strlen(own)) % 100000));
    write_site_position(writer);
    TRY(write_signature(writer, for_cpu, source->kernel));
    if (for_cpu) {
        write_cpu_loop(writer);
    } else if (recipe->reductions == 0) {
        write_gpu_loop(writer);
    } else {
        write_gpu_reduction(writer);
    }
    fputs("}\n", writer->out);
    return YOKE_OK;
}

yoke_status_t source_list_texts(const struct recipe *recipe, const char *texts[MAX_TEXTS]) {
    const yoke_call_t_ *call = recipe->call;
    size_t count = 0;
    bool lacks_one = false;
    for (size_t i = 0; i < call->argument_count; i++) {
        if (call->arguments[i].role == YOKE_ROLE_SOURCE_) {
            texts[count] = ((const yoke_source_t *)call->arguments[i].value)->text;
            lacks_one |= !texts[count++];
        }
    }
    if (recipe->kernels) {
        texts[count] = recipe->kernels->text;
        lacks_one |= !texts[count++];
    }
    texts[count] = NULL;
    return lacks_one ? fail_null("the text of a source") : YOKE_OK;
}

yoke_status_t source_write(const struct recipe *recipe, bool for_cpu, bool with_positions,
                           struct written_source *source) {
    const char *texts[MAX_TEXTS];
    TRY(source_list_texts(recipe, texts));
    size_t size;
    source->text = NULL;
    FILE *out = open_memstream(&source->text, &size);
    if (!out) {
        return fail_out_of_memory();
    }
    struct writer writer = {.out = out, .recipe = recipe, .with_positions = with_positions};
    names_read_body(&writer.names, recipe->call->site->source.text);
    for (const char **text = texts; *text; text++) {
        names_read(&writer.names, *text);
    }
    yoke_status_t status =
        writer.names.declared.failed ? fail_out_of_memory() : write_all(&writer, for_cpu, source);
    names_deinit(&writer.names);
    bool is_short = ferror(out);
    if ((fclose(out) != 0 || is_short || !source->text) && status == YOKE_OK) {
        status = fail_out_of_memory();
    }
    if (status != YOKE_OK) {
        free(source->text);
    }
    return status;
}
