// Which kernels get their root group's barrier repaired, and which get one group. What the repaired
// code does is checked in test/clients/test_root_group.py.
#include "test/cuda/harness.h"
#include "test/cuda/images.h"
#include "test/drivers/images/code_object.h"
#include "test/drivers/images/image.h"
#include "util/file.h"

#include <stdio.h>
#include <sys/mman.h>

#define ALL_GROUPS 12

#define START ".version 8.7\n.target sm_90\n.address_size 64\n"
#define KERNEL_WITH(name, body) ".weak .entry " name "()\n{\n" body "ret;\n}\n"
#define UNLESS_ONE_GROUP(barrier)                                                                  \
    "mov.u32 %count, %nctaid.x;\nsetp.ne.b32 %several, %count, 1;\n@%several bra SEVERAL;\n"       \
    "bar.sync 0;\nbra.uni END;\nSEVERAL: // A comment {\n" barrier "END:\n"
#define SPIN_UNTIL(test)                                                                           \
    "mov.u32 %high, %envreg1;\nmov.u32 %low, %envreg2;\n@%is_not_first bra MET;\n"                 \
    "atom.add.release.gpu.u32 %old,[%word],1;\nSPIN:\n.loc 1 2 3\n"                                \
    "ld.acquire.gpu.u32 %now,[%word];\n" test "@%waits bra SPIN;\nMET:\nbarrier.sync 0;\n"
#define KNOWN_BARRIER                                                                              \
    UNLESS_ONE_GROUP(SPIN_UNTIL("rem.u32 %left, %now, %count;\nsetp.ne.b32 %waits, %left, 0;\n"))
#define OTHER_BARRIER UNLESS_ONE_GROUP(SPIN_UNTIL("setp.lt.u32 %waits, %now, %count;\n"))

#define KNOWN_KERNEL KERNEL_WITH("_ZTS5known", KNOWN_BARRIER)
// Nothing in these is for Yoke to change.
#define OTHER_KERNELS                                                                              \
    KERNEL_WITH("_ZTS7unknown", OTHER_BARRIER)                                                     \
    KERNEL_WITH("_ZTS8too_weak", UNLESS_ONE_GROUP("bar.sync 0;\n"))                                \
    KERNEL_WITH("_Z18__sycl_kernel_freev", "call.uni outer, ();\n")                                \
    KERNEL_WITH("_ZTS7without", "mov.u32 %count, %nctaid.x;\nbar.sync 0;\n")                       \
    KERNEL_WITH("written_by_hand", OTHER_BARRIER)
#define FUNCTIONS                                                                                  \
    ".func inner();\n.func outer()\n{\ncall.uni inner, ();\n}\n"                                   \
    ".func inner()\n{\n" OTHER_BARRIER "}\n"

static const char ptx[] = START KNOWN_KERNEL OTHER_KERNELS FUNCTIONS;

static int ptx_file;

static void start_recording_ptx(void) {
    char path[64];
    ptx_file = memfd_create("ptx", 0);
    snprintf(path, sizeof path, "/proc/self/fd/%d", ptx_file);
    assert_int_equal(setenv("YOKE_SIM_PTX_FILE", path, true), 0);
    start();
}

// What the driver has been given since the last call.
static const char *recorded_ptx(void) {
    struct text text = {0};
    assert_true(file_read_all(ptx_file, &text));
    const char *copy = copy_of(text_string(&text), text.size + 1);
    text_deinit(&text);
    return copy;
}

// Also checks that the launches agree with the count.
static uint32_t group_count(ur_program_handle_t program, const char *name) {
    ur_kernel_handle_t kernel = new_kernel(program, name);
    uint32_t count = 0;
    OK(urKernelSuggestMaxCooperativeGroupCount(kernel, fixture.device, 1, (size_t[]){32}, 0,
                                               &count));
    OK(LAUNCH(fixture.queue, kernel, .global = {32 * count}, .local = {32},
              .is_cooperative = true));
    OK(LAUNCH(fixture.queue, kernel, .global = {3200}, .local = {32}));
    REFUSED(OUT_OF_RESOURCES,
            LAUNCH(fixture.queue, kernel, .dimensions = 2, .global = {32, count + 1},
                   .local = {32, 1}, .is_cooperative = true));
    if (count == 1) {
        CONTAINS(last_error(), "root group");
    }
    return count;
}

static void check_counts_after_repair(ur_program_handle_t program) {
    assert_int_equal(group_count(program, "_ZTS5known"), ALL_GROUPS);
    assert_int_equal(group_count(program, "_ZTS7without"), ALL_GROUPS);
    assert_int_equal(group_count(program, "written_by_hand"), ALL_GROUPS);
    assert_int_equal(group_count(program, "_ZTS7unknown"), 1);
    assert_int_equal(group_count(program, "_ZTS8too_weak"), 1);
    assert_int_equal(group_count(program, "_Z18__sycl_kernel_freev"), 1);
}

static void check_counts_without_repair(ur_program_handle_t program) {
    assert_int_equal(group_count(program, "written_by_hand"), ALL_GROUPS);
    assert_int_equal(group_count(program, "_ZTS5known"), 1);
}

static struct text binary_of(ur_program_handle_t program) {
    struct text binary = {0};
    text_extend(&binary, QUERY(size_t, urProgramGetInfo, program, UR_PROGRAM_INFO_BINARY_SIZES));
    OK(urProgramGetInfo(program, UR_PROGRAM_INFO_BINARIES, sizeof binary.data, &binary.data, NULL));
    return binary;
}

TEST(cuda_repairs_only_the_known_barrier) {
    start_recording_ptx();
    check_counts_after_repair(program_of_image(fatbin_of(ptx, ptx)));
    const char *loaded = recorded_ptx();
    const char *others = strstr(loaded, OTHER_KERNELS FUNCTIONS);
    assert_non_null(others);
    assert_true(strstr(loaded, "atom.add.release") > others);
    assert_true(strstr(loaded, "ld.acquire") > others);
    CONTAINS(loaded, "%nctaid.z");
}

TEST(cuda_keeps_the_cubin_when_there_is_nothing_to_repair) {
    start_recording_ptx();
    const char *others = START OTHER_KERNELS FUNCTIONS;
    program_of_image(fatbin_of(others, others));
    assert_string_equal(recorded_ptx(), "");
}

TEST(cuda_repairs_the_newest_ptx_that_the_device_runs) {
    start_recording_ptx();
    static const char for_70[] = START "// for sm_70\n" KNOWN_KERNEL;
    static const char for_80[] = START "// for sm_80\n" KNOWN_KERNEL;
    static const char for_100[] = START "// for sm_100\n" KNOWN_KERNEL;
    struct text fatbin = {0};
    image_add_compressed(&fatbin, for_100, sizeof for_100, 100);
    image_add_compressed(&fatbin, for_80, sizeof for_80, 80);
    image_add_compressed(&fatbin, for_70, sizeof for_70, 70);
    program_of_image(fatbin);
    CONTAINS(recorded_ptx(), "for sm_80");
}

// Other runtimes read the binaries in libsycl's persistent cache too.
TEST(cuda_gives_back_the_clients_image) {
    start();
    struct text fatbin = fatbin_of(ptx, ptx);
    struct text binary = binary_of(program_of_image(fatbin_of(ptx, ptx)));
    assert_int_equal(binary.size, fatbin.size);
    SAME_BYTES(binary.data, fatbin.data, fatbin.size);
    text_deinit(&fatbin);
    check_counts_after_repair(program_of_image(binary));
}

static ur_program_handle_t link_images(struct text first, struct text second) {
    const ur_program_handle_t inputs[] = {unbuilt_program_of_image(first),
                                          unbuilt_program_of_image(second)};
    ur_program_handle_t *linked = kept_slot(KIND_PROGRAM);
    OK(urProgramLink(fixture.context, COUNT_OF(inputs), inputs, NULL, linked));
    return *linked;
}

TEST(cuda_repairs_a_linked_program_and_knows_its_binary) {
    start_recording_ptx();
    const char *kernels = START KNOWN_KERNEL OTHER_KERNELS;
    ur_program_handle_t program =
        link_images(fatbin_of(kernels, kernels), fatbin_of(START FUNCTIONS, NULL));
    CONTAINS(recorded_ptx(), "%nctaid.z");
    check_counts_after_repair(program);
    check_counts_after_repair(program_of_image(binary_of(program)));

    program = link_images(fatbin_of(kernels, kernels), fatbin_of(NULL, START FUNCTIONS));
    check_counts_without_repair(program);
    check_counts_without_repair(program_of_image(binary_of(program)));
}

TEST(cuda_gives_one_group_to_a_cubin_alone) {
    start();
    check_counts_without_repair(program_of_image(fatbin_of(NULL, ptx)));
}

TEST(cuda_takes_the_cubin_when_the_driver_is_older_than_the_ptx) {
    CONFIGURE(DRIVER_VERSION, 11080);
    start();
    check_counts_without_repair(program_of_image(fatbin_of(ptx, ptx)));
    CONTAINS(last_error(), "too old");
}

TEST(hip_gives_one_group_to_sycl_kernels) {
    start();
    struct text bundle = {0};
    assert_int_equal(code_object_wrap(&bundle, ptx, sizeof ptx), CUDA_SUCCESS);
    check_counts_without_repair(program_of_image(bundle));
    CONTAINS(last_error(), "AMD");
}
