#include "spaces/source.h"

#include "spaces/body.h"
#include "spaces/loop_text.h"
#include "spaces/names.h"
#include "spaces/original_lines.h"
#include "spaces/parameters.h"
#include "spaces/program_macros.h"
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
    struct spelling spelling;
};

// Starts a line, which the compiler's messages call by the program's own file and that number.
static void write_position(const struct writer *writer, const char *file, int line) {
    FILE *out = writer->out;
    fputs("\n", out);
    if (!writer->spelling.with_positions) {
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
    SCOPED_TEXT(code);
    SCOPED_TEXT(path);
    const char *expanded = source->line == YOKE_DEFINITION_LINE_ ? source->text
                           : writer->spelling.expands_macros     ? text_as_expanded(source->text)
                                                                 : NULL;
    int line =
        writer->spelling.with_positions && !expanded ? original_lines(source, &code, &path) : 0;
    if (expanded) {
        restore_library_names(expanded, &code);
    } else if (line == 0) {
        text_append(&code, source->text, text_as_written(source->text).length);
    }
    write_position(writer, line > 0 ? path.data : source->file, line > 0 ? line : source->line);
    names_write(&writer->names, code.failed ? "#error out of memory" : text_string(&code),
                writer->out);
}

// The definitions of YOKE_MACRO and YOKE_FIXED, or the others.
static void write_sources(const struct writer *writer, bool are_definitions) {
    const yoke_call_t_ *call = writer->recipe->call;
    for (size_t i = 0; i < call->argument_count; i++) {
        const yoke_source_t *source = call->arguments[i].value;
        if (call->arguments[i].role == YOKE_ROLE_SOURCE_ &&
            (source->line == YOKE_DEFINITION_LINE_) == are_definitions) {
            write_source(writer, source);
        }
    }
}

static yoke_status_t write_parameter(const struct writer *writer, const yoke_argument_t *argument) {
    const char *name = argument->name;
    if (argument->role == YOKE_ROLE_LOCAL_ &&
        (writer->recipe->sharing != SHARING_BY_TEAM || !argument->type)) {
        return fail_invalid("a loop has no local memory; one over teams takes YOKE_TEAM_ARRAY");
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
    } else if (argument->role == YOKE_ROLE_LOCAL_) {
        format = ", (YOKE_LOCAL_ARGUMENT($), $)";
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

static yoke_status_t write_parameters(const struct writer *writer) {
    const yoke_call_t_ *call = writer->recipe->call;
    size_t parameters = loop_text_parameters(writer->recipe);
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

static yoke_status_t write_all(const struct writer *writer, bool for_cpu,
                               struct written_source *source) {
    const struct recipe *recipe = writer->recipe;
    const yoke_call_t_ *call = recipe->call;
    const char *own = call->site->source.text;
    fputs(preamble, writer->out);
    write_sources(writer, true);
    write_sources(writer, false);
    for (size_t i = 0; i < call->argument_count; i++) {
        if (recipe->kernels && is_reduction(&call->arguments[i])) {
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
    const struct loop_text text = {writer->out, recipe, &writer->names, for_cpu};
    loop_text_define(&text);
    write_site_position(writer);
    loop_text_declare(&text, source->kernel);
    TRY(write_parameters(writer));
    write_turn(writer, loop_text_open(&text));
    loop_text_close(&text);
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

yoke_status_t source_write(const struct recipe *recipe, bool for_cpu, struct spelling spelling,
                           struct written_source *source) {
    const char *texts[MAX_TEXTS];
    TRY(source_list_texts(recipe, texts));
    size_t size;
    source->text = NULL;
    FILE *out = open_memstream(&source->text, &size);
    if (!out) {
        return fail_out_of_memory();
    }
    struct writer writer = {.out = out, .recipe = recipe, .spelling = spelling};
    writer.names.has_unseen_uses = spelling.keeps_names;
    names_read_body(&writer.names, recipe->call->site->source.text);
    for (const char **text = texts; *text; text++) {
        const char *expanded = spelling.expands_macros ? text_as_expanded(*text) : NULL;
        names_read(&writer.names, expanded ? expanded : *text);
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
