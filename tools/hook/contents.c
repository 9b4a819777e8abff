#include "tools/hook/contents.h"

#define NATIVE_CURE "build the program for this GPU with -fsycl-targets"

enum {
    PADDING_ID = UINT32_MAX,
    BFLOAT16_IN_SOFTWARE = 0,
    VALUE_BYTES_LIMIT = 1 << 24,
};

// The translator takes a shuffle or a ballot for the work of a whole sub-group.
#define PARTIAL_GROUPS(aspect)                                                                     \
    "non-uniform groups (the aspect " aspect "), which are not translated from SPIR-V"
#define GATHER "gather_image, for which SYCL's headers put only zeros in SPIR-V"

static const struct {
    uint16_t version;
    uint32_t number;
    const char *use;
} refused_aspects[] = {
    {IMAGE_VERSION_2025, 54, PARTIAL_GROUPS("ext_oneapi_ballot_group")},
    {IMAGE_VERSION_2025, 55, PARTIAL_GROUPS("ext_oneapi_fixed_size_group")},
    {IMAGE_VERSION_2025, 56, PARTIAL_GROUPS("ext_oneapi_opportunistic_group")},
    {IMAGE_VERSION_2025, 57, PARTIAL_GROUPS("ext_oneapi_tangle_group")},
    {IMAGE_VERSION_2025, 83, GATHER},
    {IMAGE_VERSION_2026, 50, PARTIAL_GROUPS("ext_oneapi_fragment")},
    {IMAGE_VERSION_2026, 51, PARTIAL_GROUPS("ext_oneapi_chunk")},
    {IMAGE_VERSION_2026, 52, PARTIAL_GROUPS("ext_oneapi_tangle")},
    {IMAGE_VERSION_2026, 76, GATHER},
};

// bfloat16's library comes twice, and the other one takes instructions of Intel's.
bool image_is_exporter(const struct image_head *image) {
    if (!image_is_spirv(image) || set_count(image_find_set(image, SET_EXPORTS)) == 0) {
        return false;
    }
    const struct property *variant =
        set_find(image_find_set(image, SET_DEVICE_LIBRARY), "bfloat16");
    return !variant || (uint32_t)variant->size == BFLOAT16_IN_SOFTWARE;
}

static const char *find_refused_use(const struct image_head *image) {
    struct bytes aspects =
        property_bytes(set_find(image_find_set(image, SET_REQUIREMENTS), "aspects"));
    uint32_t aspect;
    for (size_t at = 0; bytes_read(aspects, at, &aspect, sizeof aspect); at += sizeof aspect) {
        for (size_t i = 0; i < COUNT_OF(refused_aspects); i++) {
            if (refused_aspects[i].version == image->version &&
                refused_aspects[i].number == aspect) {
                return refused_aspects[i].use;
            }
        }
    }
    return NULL;
}

// libsycl knows of no image but the kernel's, so it would set nothing in the others.
static void check_image(const struct image_head *image, bool is_imported, struct text *refusal) {
    struct property_set miscellaneous = image_find_set(image, SET_MISCELLANEOUS);
    const struct property *esimd = set_find(miscellaneous, "isEsimdImage");
    const char *refused_use = find_refused_use(image);
    if (refused_use) {
        text_format(refusal, "it uses %s; " NATIVE_CURE, refused_use);
    } else if (esimd && (uint32_t)esimd->size != 0) {
        text_add(refusal, "it is ESIMD code, which runs only on Intel's GPUs");
    } else if (set_find(miscellaneous, "sanUsed")) {
        text_add(refusal, "it was built with a device sanitizer, which works only on Intel's "
                          "devices; build it without -fsanitize");
    } else if (set_count(image_find_set(image, SET_VIRTUAL_FUNCTIONS)) > 0) {
        text_add(refusal, "it uses virtual functions, which are not translated from SPIR-V");
    } else if (is_imported && set_count(image_find_set(image, SET_CONSTANTS)) > 0) {
        text_add(refusal, "it calls a function of another image that has specialization "
                          "constants; link the two statically");
    } else if (is_imported && set_count(image_find_set(image, SET_VARIABLES)) > 0) {
        text_add(refusal, "it calls a function of another image that has device globals; link the "
                          "two statically");
    }
}

struct images ARRAY_OF(const struct image_head *);

static bool has_exporter(const struct images *images, const char *symbol) {
    ARRAY_FOR_EACH(image, images) {
        if (set_find(image_find_set(*image, SET_EXPORTS), symbol)) {
            return true;
        }
    }
    return false;
}

static void add_imports(struct images *images, const struct image_head *importer,
                        exporter_finder *find_exporter, struct text *refusal) {
    struct property_set imports = image_find_set(importer, SET_IMPORTS);
    SET_FOR_EACH(symbol, imports) {
        if (refusal->size > 0 || has_exporter(images, symbol->name)) {
            continue;
        }
        const struct image_head *exporter = find_exporter(importer, symbol->name);
        if (exporter) {
            ARRAY_PUSH(images, exporter);
        } else {
            text_format(refusal, "no SPIR-V image of the program has the function %s",
                        symbol->name);
        }
    }
}

static bool add_module(const struct image_head *image, struct sycl_image *contents) {
    const struct image_tail *tail = image_tail(image);
    struct sycl_module module = {.is_compressed = image->format == FORMAT_COMPRESSED};
    if (tail->code != tail->code_end) {
        text_append(&module.bytes, tail->code, (size_t)(tail->code_end - tail->code));
    }
    if (module.bytes.failed || !ARRAY_PUSH(&contents->modules, module)) {
        text_deinit(&module.bytes);
        return false;
    }
    return true;
}

// The buffer has the constants one after another. Each is a run of scalars, whose last may be
// padding. Gives the buffer's size, or SIZE_MAX when they make no sense.
static size_t lay_out_constants(struct property_set constants, struct sycl_image *contents) {
    size_t end = 0;
    SET_FOR_EACH(constant, constants) {
        struct {
            uint32_t id, offset, size;
        } scalar;
        struct bytes scalars = property_bytes(constant);
        size_t start = end;
        if (scalars.size == 0 || scalars.size % sizeof scalar != 0) {
            return SIZE_MAX;
        }
        for (size_t at = 0; bytes_read(scalars, at, &scalar, sizeof scalar); at += sizeof scalar) {
            size_t offset = start + scalar.offset;
            if (offset < end || !range_fits(offset, scalar.size, VALUE_BYTES_LIMIT)) {
                return SIZE_MAX;
            }
            end = offset + scalar.size;
            if (scalar.id != PADDING_ID) {
                ARRAY_PUSH(&contents->constants,
                           (struct sycl_constant){scalar.id, scalar.size, offset});
            }
        }
    }
    return end;
}

// Whether it has `device_image_scope`.
static bool variable_is_direct(const struct property *variable) {
    uint32_t size_and_scope[2];
    return bytes_read(property_bytes(variable), 0, size_and_scope, sizeof size_and_scope) &&
           size_and_scope[1] != 0;
}

static void add_name(struct text *names, const char *name) {
    text_append(names, name, strlen(name) + 1);
}

static void read_constants(const struct image_head *image, struct sycl_image *contents) {
    struct property_set constants = image_find_set(image, SET_CONSTANTS);
    if (set_count(constants) == 0) {
        return;
    }
    struct property_set defaults = image_find_set(image, SET_DEFAULT_VALUES);
    struct bytes values = property_bytes(set_count(defaults) > 0 ? defaults.begin : NULL);
    size_t size = lay_out_constants(constants, contents);
    if (size == 0 || size > values.size) {
        text_add(&contents->refusal, "its specialization constants are described in a way that "
                                     "Yoke does not know; " NATIVE_CURE);
        return;
    }
    text_append(&contents->default_values, values.data, size);

    struct property_set kernels = image_find_set(image, SET_DROPPED_ARGUMENTS);
    SET_FOR_EACH(kernel, kernels) {
        if (kernel_gets_surplus(image, kernel)) {
            add_name(&contents->surplus_kernels, kernel->name);
        }
    }
    kernels = image_find_set(image, SET_SCRATCH_ARGUMENTS);
    SET_FOR_EACH(kernel, kernels) {
        if (kernel_takes_scratch(image, kernel->name)) {
            add_name(&contents->scratch_kernels, kernel->name);
        }
    }
    struct property_set variables = image_find_set(image, SET_VARIABLES);
    SET_FOR_EACH(variable, variables) {
        add_name(variable_is_direct(variable) ? &contents->direct_variables
                                              : &contents->indirect_variables,
                 variable->name);
    }
}

bool contents_read(const struct image_head *image, exporter_finder *find_exporter,
                   struct sycl_image *contents) {
    struct text *refusal = &contents->refusal;
    SCOPED_ARRAY struct images images = {0};
    ARRAY_PUSH(&images, image);
    for (size_t i = 0; i < images.count && refusal->size == 0; i++) {
        check_image(images.items[i], i > 0, refusal);
        add_imports(&images, images.items[i], find_exporter, refusal);
        if (refusal->size == 0 && !add_module(images.items[i], contents)) {
            return false;
        }
    }
    if (refusal->size == 0) {
        read_constants(image, contents);
    }
    return !images.failed && !refusal->failed && !contents->constants.failed &&
           !contents->default_values.failed && !contents->surplus_kernels.failed &&
           !contents->scratch_kernels.failed && !contents->indirect_variables.failed &&
           !contents->direct_variables.failed;
}
