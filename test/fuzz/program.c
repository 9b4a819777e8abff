// The input is what comes with a program: its metadata, or its source, options and compiler's log.
#include "adapters/core/code/metadata.h"
#include "adapters/core/code/source.h"
#include "adapters/opencl/source_log.h"
#include "adapters/prelude/rewrite.h"
#include "spaces/body.h"
#include "spaces/names.h"
#include "spaces/parameters.h"
#include "test/fuzz/target.h"
#include "util/error.h"
#include "util/numbers.h"

enum {
    MOST_ENTRIES = 8
};

const struct backend_identity backend_identity = {.name = "fuzz"};

int LLVMFuzzerInitialize(int *argument_count, char ***arguments) {
    (void)argument_count, (void)arguments;
    return setenv("YOKE_KERNEL_CACHE", "off", 1);
}

ur_result_t backend_compiler_identity(struct backend_device *device, struct text *identity) {
    (void)device, (void)identity;
    return UR_RESULT_SUCCESS;
}

// Whatever the text of the options was, a compiler gets only these three, each with its value.
ur_result_t backend_compile(struct backend_context *context, struct backend_device *device,
                            const char *source, const char *const *options, struct text *image,
                            struct text *log) {
    (void)context, (void)device, (void)source, (void)image, (void)log;
    for (; *options; options++) {
        MUST(strlen(*options) > 2 && (*options)[0] == '-' && strchr("DUI", (*options)[1]));
    }
    return UR_RESULT_SUCCESS;
}

// The first line serves as the options, the file's name and the log.
static void check_source(const char *text, size_t size) {
    char *line = terminated_copy(text, strcspn(text, "\n"));
    struct text source = {0};
    struct text image = {0};
    struct text log = {0};
    if (source_prepare(text, size, line, &source) == UR_RESULT_SUCCESS) {
        MUST(strlen(source.data) == source.size);
        // The name cannot end its directive.
        MUST(strchr(source.data + strlen("#line 1 \""), '"') + 1 == strchr(source.data, '\n'));
        ur_result_t result = source_compile(NULL, NULL, source.data, line, &image, &log);
        MUST(result == UR_RESULT_SUCCESS || result == UR_RESULT_ERROR_INVALID_VALUE);
        opencl_relocate_log(line, source.data, &log);
    }
    text_deinit(&log);
    text_deinit(&image);
    text_deinit(&source);
    free(line);
}

static size_t count_lines(const char *text) {
    size_t count = 0;
    for (; *text; text++) {
        count += *text == '\n';
    }
    return count;
}

// Messages name the right line only if no rewriting adds or drops one.
static void check_rewriting(const char *text) {
    SCOPED_TEXT(for_opencl);
    SCOPED_TEXT(for_host);
    rewrite_for_opencl_c(text, &for_opencl);
    rewrite_for_host(text, &for_host);
    MUST(count_lines(text_string(&for_opencl)) == count_lines(text));
    MUST(count_lines(text_string(&for_host)) == count_lines(text));

    struct names names = {0};
    char *renamed = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&renamed, &size);
    names_read(&names, text);
    names_write(&names, text, out);
    fclose(out);
    names_restore(renamed);
    MUST(strstr(text, "yoke_own_") || strcmp(renamed, text) == 0);
    free(renamed);
    names_deinit(&names);

    struct parameter parameters[MAX_PARAMETERS] = {0};
    parameters_read((const char *[]){text, NULL}, "k", parameters);
    for (size_t i = 0; i < MAX_PARAMETERS; i++) {
        MUST(parameters[i].scalar <= YOKE_DOUBLE);
    }
    MUST(!body_breaks_out(text) || strstr(text, "break"));
}

// An entry is a name, a zero byte, a byte each for the type and the size, and then the value.
static uint32_t split_entries(const char *next, const char *end, ur_program_metadata_t *entries) {
    uint32_t count = 0;
    for (; count < MOST_ENTRIES && strlen(next) + 3 <= (size_t)(end - next); count++) {
        ur_program_metadata_t *entry = &entries[count];
        *entry = (ur_program_metadata_t){.pName = next};
        next += strlen(next) + 1;
        entry->type = (ur_program_metadata_type_t)(uint8_t)next[0];
        entry->size = size_min((uint8_t)next[1], (size_t)(end - next - 2));
        next += 2;
        if (entry->type == UR_PROGRAM_METADATA_TYPE_BYTE_ARRAY) {
            entry->value.pData = terminated_copy(next, entry->size);
        } else {
            memcpy(&entry->value, next, size_min(entry->size, sizeof entry->value));
        }
        next += entry->size;
    }
    return count;
}

static void check_metadata(const char *text, size_t size) {
    ur_program_metadata_t entries[MOST_ENTRIES];
    ur_program_properties_t properties = {.count = split_entries(text, text + size, entries),
                                          .pMetadatas = entries};
    struct metadata metadata = {0};
    struct metadata merged = {0};
    ur_result_t result = metadata_read(&metadata, &properties);
    MUST(result == UR_RESULT_SUCCESS || result == UR_RESULT_ERROR_INVALID_VALUE);
    MUST(metadata_merge(&merged, &metadata) == UR_RESULT_SUCCESS);
    for (uint32_t i = 0; i < properties.count; i++) {
        char *subject = terminated_copy(entries[i].pName, strcspn(entries[i].pName, "@"));
        struct group_limits limits = metadata_group_limits(&merged, subject);
        MUST(!limits.required[0] == !limits.required[1] && !limits.max[0] == !limits.max[2]);
        MUST(strlen(metadata_global_symbol(&merged, subject)) <= size);
        free(subject);
        if (entries[i].type == UR_PROGRAM_METADATA_TYPE_BYTE_ARRAY) {
            free(entries[i].value.pData);
        }
    }
    metadata_deinit(&merged);
    metadata_deinit(&metadata);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    char *text = terminated_copy(data, size);
    check_source(text, size);
    check_rewriting(text);
    check_metadata(text, size);
    free(text);
    return 0;
}
