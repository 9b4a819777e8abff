#include "util/selector.h"

#include "util/error.h"
#include "util/numbers.h"
#include "util/span.h"

#include <string.h>

#define malformed(selector, format, ...)                                                           \
    fail(UR_RESULT_ERROR_INVALID_VALUE, "%s" format,                                               \
         (selector)->has_short_forms ? "" : "ONEAPI_DEVICE_SELECTOR: ", __VA_ARGS__)

static const struct {
    const char *word;
    ur_backend_t backend;
} backend_words[] = {
    {"*", UR_BACKEND_UNKNOWN},
    {"cuda", UR_BACKEND_CUDA},
    {"hip", UR_BACKEND_HIP},
    {"level_zero", UR_BACKEND_LEVEL_ZERO},
    {"native_cpu", UR_BACKEND_NATIVE_CPU},
    {"offload", UR_BACKEND_OFFLOAD},
    {"opencl", UR_BACKEND_OPENCL},
};

static const struct {
    const char *word;
    ur_device_type_t type;
} type_words[] = {
    {"cpu", UR_DEVICE_TYPE_CPU},
    {"gpu", UR_DEVICE_TYPE_GPU},
    {"fpga", UR_DEVICE_TYPE_FPGA},
};

const char *selector_backend_word(ur_backend_t backend) {
    for (size_t i = 0; i < COUNT_OF(backend_words); i++) {
        if (backend_words[i].backend == backend) {
            return backend_words[i].word;
        }
    }
    return NULL;
}

const char *selector_type_word(ur_device_type_t type) {
    for (size_t i = 0; i < COUNT_OF(type_words); i++) {
        if (type_words[i].type == type) {
            return type_words[i].word;
        }
    }
    return NULL;
}

static bool parse_backend(struct span word, ur_backend_t *backend) {
    for (size_t i = 0; i < COUNT_OF(backend_words); i++) {
        if (span_is(word, backend_words[i].word)) {
            *backend = backend_words[i].backend;
            return true;
        }
    }
    return false;
}

static bool parse_type(struct span word, ur_device_type_t *type) {
    for (size_t i = 0; i < COUNT_OF(type_words); i++) {
        if (span_is(word, type_words[i].word)) {
            *type = type_words[i].type;
            return true;
        }
    }
    return false;
}

static bool parse_index(struct span word, uint32_t *index) {
    if (span_is(word, "*")) {
        *index = SELECTOR_ANY;
        return true;
    }
    uint64_t number = 0;
    for (size_t i = 0; i < word.length; i++) {
        number = number * 10 + (uint64_t)(word.start[i] - '0');
        if (word.start[i] < '0' || word.start[i] > '9' || number >= SELECTOR_ANY) {
            return false;
        }
    }
    *index = (uint32_t)number;
    return word.length > 0;
}

static bool parse_device(struct span device, struct selector_term *term) {
    if (device.length == 0 || device.start[device.length - 1] == '.') {
        return false;
    }
    bool after_wildcard = false;
    for (term->depth = 0; device.length > 0; term->depth++) {
        if (term->depth == SELECTOR_MAX_DEPTH) {
            return false;
        }
        struct span word = span_take(&device, ".");
        uint32_t *index = &term->indices[term->depth];
        if (term->depth == 0 && parse_type(word, &term->type)) {
            *index = SELECTOR_ANY;
        } else if (!parse_index(word, index) || (after_wildcard && *index != SELECTOR_ANY)) {
            return false;
        }
        after_wildcard = span_is(word, "*");
    }
    return true;
}

static ur_result_t parse_term(struct span text, struct selector *selector) {
    struct span devices = text;
    struct selector_term shared = {.discards = text.start[0] == '!', .type = UR_DEVICE_TYPE_ALL};
    if (shared.discards) {
        span_take(&devices, "!");
    }
    bool is_short = selector->has_short_forms;
    bool has_colon = memchr(text.start, ':', text.length) != NULL;
    struct span word = span_take(&devices, ":");
    struct selector_term bare = shared;
    if (parse_backend(is_short && span_is(word, "host") ? span_of("native_cpu") : word,
                      &shared.backend)) {
        devices = shared.backend != UR_BACKEND_UNKNOWN && !has_colon ? span_of("*") : devices;
    } else if (is_short && devices.length == 0 && parse_device(word, &bare)) {
        devices = word;
    } else {
        return malformed(selector,
                         "\"%.*s\" is no backend; use cuda, hip, level_zero, native_cpu, offload, "
                         "opencl or *, as in cuda:0 or *:gpu",
                         SPAN_FORMAT(word));
    }
    do {
        if (selector->term_count == SELECTOR_MAX_TERMS) {
            return malformed(selector, "it names more than %d devices", SELECTOR_MAX_TERMS);
        }
        struct selector_term *term = &selector->terms[selector->term_count++];
        *term = shared;
        struct span device = span_take(&devices, ",");
        if (!parse_device(is_short && device.length == 0 ? span_of("*") : device, term)) {
            return malformed(selector,
                             "\"%.*s\" in \"%.*s\" is no device; use *, cpu, gpu, fpga or an "
                             "index, with at most two .INDEX or .* for sub-devices, and put ; "
                             "between backends",
                             SPAN_FORMAT(device), SPAN_FORMAT(text));
        }
    } while (devices.length > 0);
    return UR_RESULT_SUCCESS;
}

static ur_result_t parse(const char *text, struct selector *selector) {
    selector->term_count = 0;
    if (strnlen(text, SELECTOR_MAX_LENGTH + 1) > SELECTOR_MAX_LENGTH) {
        return malformed(selector, "it is longer than %d bytes", SELECTOR_MAX_LENGTH);
    }
    bool only_discards = true;
    for (struct span rest = span_of(text); rest.length > 0;) {
        struct span term = span_take(&rest, ";");
        if (term.length > 0) {
            TRY(parse_term(term, selector));
            only_discards &= term.start[0] == '!';
        }
    }
    selector->written_count = selector->term_count;
    if (only_discards) {
        selector->terms[selector->term_count++] = (struct selector_term){
            .type = UR_DEVICE_TYPE_ALL, .depth = 1, .indices = {SELECTOR_ANY}};
    }
    return UR_RESULT_SUCCESS;
}

ur_result_t selector_parse(const char *text, struct selector *selector) {
    selector->has_short_forms = false;
    return parse(text, selector);
}

ur_result_t selector_parse_short(const char *text, struct selector *selector) {
    selector->has_short_forms = true;
    return parse(text, selector);
}

static void write_terms(const struct selector *selector, bool discards, struct text *text) {
    const struct selector_term *last = NULL;
    for (size_t i = 0; i < selector->written_count; i++) {
        const struct selector_term *term = &selector->terms[i];
        if (term->discards != discards) {
            continue;
        }
        if (last && last->backend == term->backend) {
            text_add(text, ",");
        } else {
            text_format(text, "%s%s%s:", text->size > 0 ? ";" : "", discards ? "!" : "",
                        selector_backend_word(term->backend));
        }
        for (uint32_t level = 0; level < term->depth; level++) {
            const char *type = level == 0 ? selector_type_word(term->type) : NULL;
            text_add(text, level > 0 ? "." : "");
            if (term->indices[level] == SELECTOR_ANY) {
                text_add(text, type ? type : "*");
            } else {
                text_format(text, "%u", term->indices[level]);
            }
        }
        last = term;
    }
}

void selector_write(const struct selector *selector, struct text *text) {
    write_terms(selector, false, text);
    write_terms(selector, true, text);
}

static bool covers_backend(const struct selector_term *term, ur_backend_t backend) {
    return term->backend == UR_BACKEND_UNKNOWN || term->backend == backend;
}

bool selector_may_take(const struct selector *selector, ur_backend_t backend) {
    bool taken = false;
    for (size_t i = 0; i < selector->term_count; i++) {
        const struct selector_term *term = &selector->terms[i];
        if (!covers_backend(term, backend)) {
            continue;
        }
        if (term->discards && term->depth == 1 && term->indices[0] == SELECTOR_ANY &&
            term->type == UR_DEVICE_TYPE_ALL) {
            return false;
        }
        taken |= !term->discards;
    }
    return taken;
}

bool selector_names(const struct selector *selector, ur_backend_t backend) {
    for (size_t i = 0; i < selector->term_count; i++) {
        if (selector->terms[i].backend == backend && !selector->terms[i].discards) {
            return true;
        }
    }
    return false;
}

// Whether the two agree on every level that both have.
static bool agrees(const struct selector_term *term, const struct device_position *position) {
    if (!covers_backend(term, position->backend) ||
        (term->type != UR_DEVICE_TYPE_ALL && term->type != position->type)) {
        return false;
    }
    for (uint32_t level = 0; level < term->depth && level < position->depth; level++) {
        // opencl:1 counts through the backend's platforms, as libsycl does, so it is one device.
        // *:1 counts within each platform, as oneAPI's loader does.
        bool counts_through = level == 0 && term->backend != UR_BACKEND_UNKNOWN;
        uint32_t index =
            position->indices[level] + (counts_through ? position->earlier_devices : 0);
        if (term->indices[level] != SELECTOR_ANY && term->indices[level] != index) {
            return false;
        }
    }
    return true;
}

bool selector_takes(const struct selector *selector, const struct device_position *position) {
    bool taken = false;
    for (size_t i = 0; i < selector->term_count; i++) {
        const struct selector_term *term = &selector->terms[i];
        if (term->depth > position->depth || !agrees(term, position)) {
            continue;
        }
        if (term->discards) {
            return false;
        }
        taken |= term->depth == position->depth;
    }
    return taken;
}

bool selector_looks_inside(const struct selector *selector,
                           const struct device_position *position) {
    for (size_t i = 0; i < selector->term_count; i++) {
        const struct selector_term *term = &selector->terms[i];
        if (!term->discards && term->depth > position->depth && agrees(term, position)) {
            return true;
        }
    }
    return false;
}
