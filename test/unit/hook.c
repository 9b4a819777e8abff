#include "test/unit/harness.h"

#include "test/unit/made_up_images.h"
#include "util/binary.h"

#include <stdlib.h>

#define RANGE(type, ...) sized((const type[]){__VA_ARGS__}, sizeof((const type[]){__VA_ARGS__}))
#define NUMBER(name, number) ((struct property){name, NULL, PROPERTY_NUMBER, number})
// 32-bit words, after the count of bits.
#define WORDS(name, bits, ...) words(name, RANGE(uint32_t, bits, 0, __VA_ARGS__))
#define SET(name, ...) set(name, RANGE(struct property, __VA_ARGS__))
#define SETS(...) RANGE(struct property_set, __VA_ARGS__)
#define NO_SETS ((struct bytes){0})

static const char file[1], other_file[1];

static struct bytes sized(const void *data, size_t size) {
    return (struct bytes){data, size};
}

static struct property words(const char *name, struct bytes value) {
    return (struct property){name, value.data, PROPERTY_BYTES, value.size};
}

static struct property_set set(const char *name, struct bytes all) {
    return (struct property_set){name, (const void *)all.data, (const void *)(all.data + all.size)};
}

static struct image_head *add(struct made_up_list *list, uint16_t version, const char *target,
                              const char *code, struct bytes sets) {
    const unsigned char *bytes = (const void *)code;
    struct image_tail tail = {bytes, bytes + strlen(code), file, file + 1, NULL, NULL};
    if (sets.data) {
        tail.sets = (const void *)sets.data;
        tail.sets_end = (const void *)(sets.data + sets.size);
    }
    return add_image(list, (struct image_head){version, 4, 0, target, "", ""}, tail);
}

static void enter(const char *selector, const struct made_up_list *list, const void *in) {
    setenv("ONEAPI_DEVICE_SELECTOR", selector, 1);
    registry_add(&list->list, in, made_up_libsycl);
}

static void leave(const struct made_up_list *list, size_t remaining) {
    assert_true(registry_remove(&list->list));
    assert_int_equal(registered_count, remaining);
}

// Of each list that libsycl has, those of its images.
static void expect_targets(const char *expected) {
    SCOPED_TEXT(targets);
    for (size_t i = 0; i < registered_count; i++) {
        for (size_t image = 0; image < registered[i]->count; image++) {
            text_format(&targets, "%s%s",
                        image ? ","
                        : i   ? " "
                              : "",
                        list_image(registered[i], image)->target);
        }
    }
    assert_string_equal(text_string(&targets), expected);
}

static void expect_refusal(size_t list, size_t index, const char *part) {
    struct sycl_image contents;
    assert_true(follow_link(list_image(registered[list], index), &contents));
    assert_true(*part ? strstr(text_string(&contents.refusal), part) != NULL
                      : contents.refusal.size == 0);
    sycl_image_deinit(&contents);
}

UNIT_TEST(only_a_named_backend_gets_a_copy) {
    static const char *const cases[][2] = {
        {"", "spir64,spir64_gen"},
        {"*:gpu", "spir64,spir64_gen"},
        {"*:*;!cuda:1", "spir64,spir64_gen"},
        {"cuda:nonsense", "spir64,spir64_gen"},
        {"cuda:0", "nvptx64,spir64_gen"},
        {"hip:*", "amdgcn,spir64_gen"},
        {"cuda:*;hip:*", "nvptx64,spir64_gen amdgcn"},
        {"cuda:0;opencl:cpu", "spir64,spir64_gen nvptx64"},
        {"*:*;hip:*", "spir64,spir64_gen amdgcn"},
    };
    for (size_t i = 0; i < 2 * COUNT_OF(cases); i++) {
        struct made_up_list list = {0};
        add(&list, 2 + i % 2, "spir64", "code", NO_SETS);
        add(&list, 2 + i % 2, "spir64_gen", "Intel's", NO_SETS);
        struct made_up_list before = list;
        enter(cases[i / 2][0], &list, file);
        expect_targets(cases[i / 2][1]);
        assert_memory_equal(list.room, before.room, sizeof list.room);
        leave(&list, 0);
    }
}

UNIT_TEST(what_is_not_understood_is_passed_on) {
    struct bytes nameless = SETS(SET(SET_EXPORTS, NUMBER(NULL, 1)));
    for (int fault = 0; fault < 6; fault++) {
        struct made_up_list list = {0};
        add(&list, fault == 0 ? 4 : 3, "spir64", "code", fault == 1 ? nameless : NO_SETS);
        struct image_head *second = add(&list, 3, fault == 2 ? NULL : "spir64", "code", NO_SETS);
        second->kind += fault == 3;
        second->version -= fault == 4;
        list.list.version += fault == 5;
        enter("cuda:0", &list, file);
        assert_int_equal(registered_count, 1);
        assert_ptr_equal(registered[0], &list.list);
        leave(&list, 0);
        assert_false(registry_remove(&list.list));
    }
}

UNIT_TEST(native_code_wins_in_either_order) {
    struct made_up_list spirv = {0};
    struct made_up_list native = {0};
    add(&spirv, 3, "spir64", "code", NO_SETS);
    add(&native, 3, "nvptx64", "PTX", NO_SETS);
    enter("cuda:*;hip:*", &spirv, file);
    enter("cuda:*;hip:*", &native, file);
    expect_targets("<unknown> amdgcn nvptx64");
    leave(&spirv, 1);
    enter("cuda:*", &spirv, file);
    expect_targets("nvptx64 spir64");
    leave(&spirv, 1);
    enter("cuda:*", &spirv, other_file);
    expect_targets("nvptx64 nvptx64");
    leave(&native, 1);
    leave(&spirv, 0);
}

UNIT_TEST(imports_come_from_the_same_file_first) {
    struct made_up_list stranger = {0};
    struct made_up_list own = {0};
    add(&stranger, 3, "spir64", "stranger's f", SETS(SET(SET_EXPORTS, NUMBER("f", 1))));
    add(&stranger, 3, "spir64", "Intel's",
        SETS(SET(SET_EXPORTS, NUMBER("g", 1)), SET(SET_DEVICE_LIBRARY, NUMBER("bfloat16", 1))));
    add(&stranger, 3, "spir64", "g",
        SETS(SET(SET_EXPORTS, NUMBER("g", 1)), SET(SET_IMPORTS, NUMBER("f", 1)),
             SET(SET_DEVICE_LIBRARY, NUMBER("bfloat16", 0))))
        ->format = FORMAT_COMPRESSED;
    add(&own, 3, "spir64", "kernel", SETS(SET(SET_IMPORTS, NUMBER("f", 1))));
    add(&own, 3, "spir64", "f",
        SETS(SET(SET_EXPORTS, NUMBER("f", 1)), SET(SET_IMPORTS, NUMBER("g", 1))));
    enter("opencl:*", &stranger, other_file);
    enter("cuda:0", &own, file);

    const struct image_head *copy = list_image(registered[1], 0);
    assert_int_equal(set_count(image_find_set(copy, SET_IMPORTS)), 0);
    struct sycl_image contents;
    assert_true(follow_link(copy, &contents));
    assert_int_equal(contents.modules.count, 3);
    for (size_t i = 0; i < contents.modules.count && i < 3; i++) {
        const struct sycl_module *module = &contents.modules.items[i];
        assert_string_equal(module->bytes.data, ((const char *[]){"kernel", "f", "g"})[i]);
        assert_int_equal(module->is_compressed, i == 2);
    }
    sycl_image_deinit(&contents);
    leave(&stranger, 1);
    expect_refusal(0, 0, "has the function g");
    leave(&own, 0);
}

UNIT_TEST(what_would_go_wrong_is_refused) {
    struct bytes aspect_50 = SETS(SET(SET_REQUIREMENTS, WORDS("aspects", 64, 6, 50)));
    struct bytes aspect_57 = SETS(SET(SET_REQUIREMENTS, WORDS("aspects", 32, 57)));
    struct bytes aspect_76 = SETS(SET(SET_REQUIREMENTS, WORDS("aspects", 32, 76)));
    struct bytes aspect_83 = SETS(SET(SET_REQUIREMENTS, WORDS("aspects", 32, 83)));
    const struct {
        uint16_t version;
        struct bytes sets;
        const char *refusal;
    } cases[] = {
        {2, aspect_50, ""},
        {3, aspect_50, "ext_oneapi_fragment"},
        {2, aspect_57, "ext_oneapi_tangle_group"},
        {3, aspect_57, ""},
        {2, aspect_76, ""},
        {3, aspect_76, "gather_image"},
        {2, aspect_83, "gather_image"},
        {3, aspect_83, ""},
        {3, SETS(SET(SET_MISCELLANEOUS, NUMBER("isEsimdImage", 0))), ""},
        {3, SETS(SET(SET_MISCELLANEOUS, NUMBER("isEsimdImage", 1))), "ESIMD"},
        {3, SETS(SET(SET_MISCELLANEOUS, WORDS("sanUsed", 32, 0))), "sanitizer"},
        {3, SETS(SET(SET_VIRTUAL_FUNCTIONS, WORDS("uses", 32, 0))), "virtual"},
        {3, SETS(SET(SET_IMPORTS, NUMBER("constant", 1))), "has specialization constants"},
        {3, SETS(SET(SET_IMPORTS, NUMBER("variable", 1))), "has device globals"},
        {3, SETS(SET(SET_CONSTANTS, WORDS("c", 96, 0, 0, 4))), "does not know"},
    };
    struct bytes with_constant =
        SETS(SET(SET_EXPORTS, NUMBER("constant", 1)), SET(SET_CONSTANTS, WORDS("c", 96, 0, 0, 4)));
    struct bytes with_variable =
        SETS(SET(SET_EXPORTS, NUMBER("variable", 1)), SET(SET_VARIABLES, WORDS("v", 64, 4, 0)));
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct made_up_list list = {0};
        add(&list, cases[i].version, "spir64", "code", cases[i].sets);
        add(&list, cases[i].version, "spir64", "code", with_constant);
        add(&list, cases[i].version, "spir64", "code", with_variable);
        enter("hip:0", &list, file);
        expect_refusal(0, 0, cases[i].refusal);
        assert_int_equal(
            set_count(image_find_set(list_image(registered[0], 0), SET_VIRTUAL_FUNCTIONS)), 0);
        leave(&list, 0);
    }
}

UNIT_TEST(constants_get_their_argument_back) {
    struct made_up_list list = {0};
    add(&list, 3, "spir64", "code",
        SETS(SET(SET_CONSTANTS, WORDS("number", 96, 7, 0, 4),
                 WORDS("record", 288, 8, 0, 1, 9, 8, 2, UINT32_MAX, 10, 6),
                 WORDS("after", 96, 10, 0, 4)),
             SET(SET_DEFAULT_VALUES, WORDS("all", 192, 1, 2, 3, 4, 5, 6)),
             SET(SET_DROPPED_ARGUMENTS, WORDS("dropped", 10, 0x201), WORDS("kept", 3, 0x1),
                 WORDS("scratch", 2, 0x2), WORDS("too short", 99, 0xFF)),
             SET(SET_SCRATCH_ARGUMENTS, NUMBER("scratch", 1), NUMBER("dropped", UINT32_MAX)),
             SET(SET_VARIABLES, WORDS("direct", 64, 4, 1), WORDS("indirect", 64, 4, 0))));
    enter("cuda:0;level_zero:0", &list, file);
    const struct image_head *copy = list_image(registered[1], 0);
    const struct property *masks = image_find_set(copy, SET_DROPPED_ARGUMENTS).begin;
    for (size_t i = 0; i < 4; i++) {
        assert_memory_equal(property_bytes(&masks[i]).data, ((uint32_t[]){1, 1, 2, 0xFF}) + i, 4);
    }

    struct sycl_image contents;
    assert_true(follow_link(copy, &contents));
    const struct sycl_constant expected[] = {{7, 4, 0}, {8, 1, 4}, {9, 2, 12}, {10, 4, 20}};
    assert_int_equal(contents.constants.count, COUNT_OF(expected));
    assert_memory_equal(contents.constants.items, expected, sizeof expected);
    assert_int_equal(contents.default_values.size, 24);
    assert_int_equal(contents.surplus_kernels.size, sizeof "dropped");
    assert_string_equal(contents.surplus_kernels.data, "dropped");
    assert_string_equal(contents.scratch_kernels.data, "scratch");
    assert_string_equal(contents.indirect_variables.data, "indirect");
    assert_string_equal(contents.direct_variables.data, "direct");
    sycl_image_deinit(&contents);
    leave(&list, 0);
}

#define OP(operation, ...)                                                                         \
    (COUNT_OF(((uint32_t[]){0, __VA_ARGS__})) << 16 | (operation)), __VA_ARGS__
#define FUNCTION(id, ...) OP(54, 1, id, 0, 2), __VA_ARGS__, 1 << 16 | 56

// Kernel a calls a later function, which uses a composite of the constant. b uses the variable.
UNIT_TEST(a_kernels_uses_are_followed_through_calls) {
    const uint32_t module[] = {0x07230203,
                               0x10000,
                               0,
                               40,
                               0,
                               OP(15, 6, 20, 'a'),
                               OP(15, 6, 21, 'b'),
                               OP(71, 10, 1, 0),
                               OP(71, 12, 6188, 3, 'v'),
                               OP(50, 3, 10, 7),
                               OP(51, 4, 11, 10),
                               OP(59, 5, 12, 5),
                               FUNCTION(20, OP(57, 1, 30, 22)),
                               FUNCTION(21, OP(61, 3, 31, 12)),
                               FUNCTION(22, OP(254, 11))};
    struct binary binary = {module, sizeof module};
    assert_true(binary_spirv_kernel_may_use(&binary, "a", NULL));
    assert_false(binary_spirv_kernel_may_use(&binary, "a", "v"));
    assert_false(binary_spirv_kernel_may_use(&binary, "b", NULL));
    assert_true(binary_spirv_kernel_may_use(&binary, "b", "v"));
    assert_false(binary_spirv_kernel_may_use(&binary, "b", "w"));
    assert_false(binary_spirv_kernel_may_use(&binary, "c", NULL));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_a_named_backend_gets_a_copy),
        cmocka_unit_test(what_is_not_understood_is_passed_on),
        cmocka_unit_test(native_code_wins_in_either_order),
        cmocka_unit_test(imports_come_from_the_same_file_first),
        cmocka_unit_test(what_would_go_wrong_is_refused),
        cmocka_unit_test(constants_get_their_argument_back),
        cmocka_unit_test(a_kernels_uses_are_followed_through_calls),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
