// The input describes a SYCL program's lists of images. Every range has an allocation of its own,
// so that a sanitizer sees a read past it.
#include "test/fuzz/target.h"
#include "test/unit/made_up_images.h"

enum {
    LIST_COUNT = 2
};

static struct bytes input;
static struct ARRAY_OF(void *) allocations;

int LLVMFuzzerInitialize(int *argument_count, char ***arguments) {
    (void)argument_count, (void)arguments;
    return 0;
}

static uint8_t next(void) {
    uint8_t byte = 0;
    if (bytes_read(input, 0, &byte, 1)) {
        input = (struct bytes){input.data + 1, input.size - 1};
    }
    return byte;
}

#define CHOOSE(type, ...) ((type[]){__VA_ARGS__})[next() % COUNT_OF(((type[]){__VA_ARGS__}))]

static void *allocate(size_t size) {
    void *memory = calloc(size ? size : 1, 1);
    MUST(memory && ARRAY_PUSH(&allocations, memory));
    return memory;
}

static struct bytes next_bytes(void) {
    size_t size = next() % 64;
    unsigned char *data = allocate(size);
    for (size_t i = 0; i < size; i++) {
        data[i] = next();
    }
    return (struct bytes){data, size};
}

static struct property next_property(void) {
    struct property property = {
        .name = CHOOSE(const char *, "a", "b", "c", "aspects", "bfloat16", "isEsimdImage",
                       "sanUsed", NULL),
    };
    property.type = next() % 4;
    if (property.type == PROPERTY_NUMBER) {
        property.size = (uint64_t)next() - 1;
    } else {
        struct bytes value = next_bytes();
        property.value = value.size == 1 ? NULL : value.data;
        property.size = value.size == 1 ? UINT8_MAX : value.size;
    }
    return property;
}

static struct property_set next_set(void) {
    const char *name =
        CHOOSE(const char *, SET_CONSTANTS, SET_DEFAULT_VALUES, SET_DROPPED_ARGUMENTS, SET_EXPORTS,
               SET_IMPORTS, SET_SCRATCH_ARGUMENTS, SET_VARIABLES, SET_REQUIREMENTS, SET_METADATA,
               SET_MISCELLANEOUS, SET_DEVICE_LIBRARY, SET_VIRTUAL_FUNCTIONS, NULL);
    size_t count = next() % 4;
    struct property *properties = count ? allocate(count * sizeof *properties) : NULL;
    for (size_t i = 0; i < count; i++) {
        properties[i] = next_property();
    }
    const struct property *end = count ? properties + count : NULL;
    return next() == UINT8_MAX ? (struct property_set){name, end, properties}
                               : (struct property_set){name, properties, end};
}

static void next_image(struct made_up_list *list, uint16_t version) {
    struct image_head head = {.version = version, .kind = IMAGE_KIND_SYCL};
    head.format = next() % 5;
    head.target = CHOOSE(const char *, "spir64", "nvptx64", "amdgcn", NULL);
    struct bytes code = next_bytes();
    size_t count = next() % 8;
    struct property_set *sets = allocate(count * sizeof *sets);
    for (size_t i = 0; i < count; i++) {
        sets[i] = next_set();
    }
    const unsigned char *end = code.data + code.size;
    add_image(list, head, (struct image_tail){code.data, end, code.data, end, sets, sets + count});
}

static void check_copy(const struct image_head *image) {
    struct sycl_image contents;
    if (follow_link(image, &contents) && contents.refusal.size == 0) {
        MUST(contents.modules.count > 0);
        ARRAY_FOR_EACH(constant, &contents.constants) {
            MUST(range_fits(constant->offset, constant->size, contents.default_values.size));
        }
    }
    sycl_image_deinit(&contents);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    input = (struct bytes){data, size};
    setenv("ONEAPI_DEVICE_SELECTOR", CHOOSE(const char *, "cuda:0", "*:*;cuda:*;hip:*", ""), 1);
    struct made_up_list lists[LIST_COUNT] = {0};
    for (size_t i = 0; i < LIST_COUNT; i++) {
        uint16_t version = CHOOSE(uint16_t, IMAGE_VERSION_2026, IMAGE_VERSION_2025, 4);
        for (size_t count = next() % 4; count > 0; count--) {
            next_image(&lists[i], version);
        }
        registry_add(&lists[i].list, &lists[next() % LIST_COUNT], made_up_libsycl);
    }
    for (size_t i = 0; i < registered_count; i++) {
        bool is_original = registered[i] == &lists[0].list || registered[i] == &lists[1].list;
        MUST(is_original || list_is_understood(registered[i]));
        for (size_t image = 0; !is_original && image < registered[i]->count; image++) {
            check_copy(list_image(registered[i], image));
        }
    }
    MUST(registry_remove(&lists[0].list) && registry_remove(&lists[1].list));
    MUST(registered_count == 0);
    ARRAY_FOR_EACH(allocation, &allocations) {
        free(*allocation);
    }
    ARRAY_DEINIT(&allocations);
    return 0;
}
