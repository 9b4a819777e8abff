#include "adapters/core/code/source.h"

#include "adapters/core/code/source_inputs.h"
#include "util/clock.h"
#include "util/error.h"
#include "util/float_mode.h"
#include "util/kernel_cache.h"
#include "util/log.h"
#include "util/process.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

static void add_line_directive(struct text *source, const char *file_name) {
    text_add(source, "#line 1 \"");
    for (const unsigned char *next = (const unsigned char *)file_name; *next; next++) {
        if (*next < ' ' || *next == '"' || *next == '\\' || *next == '?') {
            text_format(source, "\\%03o", *next);
        } else {
            text_append(source, next, 1);
        }
    }
    text_add(source, "\"\n");
}

ur_result_t source_prepare(const char *bytes, size_t size, const char *file_name,
                           struct text *source) {
    static const char byte_order_mark[] = "\xEF\xBB\xBF";
    if (size > SOURCE_SIZE_LIMIT) {
        return fail(UR_RESULT_ERROR_INVALID_SIZE, "the source has %zu bytes; the limit is %zu",
                    size, SOURCE_SIZE_LIMIT);
    }
    // The size may count a string's terminator.
    while (size > 0 && bytes[size - 1] == '\0') {
        size--;
    }
    const char *zero = memchr(bytes, '\0', size);
    if (zero) {
        return fail(UR_RESULT_ERROR_INVALID_BINARY,
                    "the source is not UTF-8 text: it has a zero byte at offset %td", zero - bytes);
    }
    size_t mark_size = strlen(byte_order_mark);
    size_t skipped =
        size >= mark_size && !memcmp(bytes, byte_order_mark, mark_size) ? mark_size : 0;
    add_line_directive(source, file_name ? file_name : "source");
    text_append(source, bytes + skipped, size - skipped);
    text_add(source, "\n");
    return source->failed ? fail_out_of_memory() : UR_RESULT_SUCCESS;
}

// Appends one word, unquoted, and returns what follows it; null when a quote is left open.
static const char *read_word(const char *next, struct text *words) {
    char quote = '\0';
    for (; *next && (quote || !isspace((unsigned char)*next)); next++) {
        if (*next == quote) {
            quote = '\0';
        } else if (!quote && (*next == '"' || *next == '\'')) {
            quote = *next;
        } else {
            next += *next == '\\' && quote != '\'' && next[1] != '\0';
            text_append(words, next, 1);
        }
    }
    return quote ? NULL : next;
}

static const char *skip_spaces(const char *next) {
    while (isspace((unsigned char)*next)) {
        next++;
    }
    return next;
}

// Each option becomes one zero-terminated word, with its value attached.
static ur_result_t split_options(const char *options, struct text *words) {
    for (const char *next = skip_spaces(options); *next; next = skip_spaces(next)) {
        size_t start = words->size;
        next = read_word(next, words);
        if (next && words->size - start == 2 && strchr("DUI", words->data[start + 1])) {
            next = read_word(skip_spaces(next), words);
        }
        if (!next) {
            return fail(UR_RESULT_ERROR_INVALID_VALUE, "a quote is left open in the options: %s",
                        options);
        }
        text_append(words, "", 1);
        if (words->failed) {
            return fail_out_of_memory();
        }
        const char *word = words->data + start;
        if (strlen(word) < 3 || word[0] != '-' || !strchr("DUI", word[1])) {
            return fail(UR_RESULT_ERROR_INVALID_VALUE,
                        "\"%s\" is not an option for portable source: those are -DNAME[=VALUE], "
                        "-UNAME and -IFOLDER",
                        word);
        }
    }
    return UR_RESULT_SUCCESS;
}

static ur_result_t compile(struct backend_context *context, struct backend_device *device,
                           const char *source, const struct text *words, struct text *binary,
                           struct text *log) {
    SCOPED_ARRAY struct command_line options = {0};
    command_line_add_words(&options, words);
    log_info("compiling %zu bytes of portable source", strlen(source));
    // A compiler in this process folds constants with the thread's arithmetic.
    femode_t own_mode = float_mode_reset();
    ur_result_t result = options.failed
                             ? fail_out_of_memory()
                             : backend_compile(context, device, source, options.items, binary, log);
    float_mode_restore(own_mode);
    return result == UR_RESULT_SUCCESS && binary->failed ? fail_out_of_memory() : result;
}

// Drivers have caches of their own, which know a source by its text alone.
static ur_result_t compile_afresh(struct backend_context *context, struct backend_device *device,
                                  const char *source, const struct text *words, struct text *binary,
                                  struct text *log) {
    SCOPED_TEXT(unique);
    text_format(&unique, "%s\n// %" PRIu64 "\n", source, clock_now());
    return unique.failed ? fail_out_of_memory()
                         : compile(context, device, unique.data, words, binary, log);
}

static ur_result_t make_key(struct backend_device *device, const char *source,
                            const struct text *words, struct text *key) {
    text_format(key, "%s\n", backend_identity.name);
    TRY(backend_compiler_identity(device, key));
    text_format(key, "\n%zu\n", words->size);
    text_append(key, text_string(words), words->size);
    text_add(key, source);
    return key->failed ? fail_out_of_memory() : UR_RESULT_SUCCESS;
}

ur_result_t source_compile(struct backend_context *context, struct backend_device *device,
                           const char *source, const char *options, struct text *binary,
                           struct text *log) {
    SCOPED_TEXT(words);
    SCOPED_TEXT(key);
    TRY(split_options(options, &words));
    TRY(make_key(device, source, &words, &key));
    if (source_has_unseen_inputs(source, &words)) {
        return compile_afresh(context, device, source, &words, binary, log);
    }
    if (!kernel_cache_load(&key, binary)) {
        TRY(compile(context, device, source, &words, binary, log));
        kernel_cache_store(&key, binary);
    }
    return UR_RESULT_SUCCESS;
}
