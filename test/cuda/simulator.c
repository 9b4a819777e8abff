// The simulated driver itself: it refuses what a real one refuses, and shows a missing wait.
#include "test/cuda/harness.h"

#include <signal.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#define GIVES(result, call) assert_int_equal(cuda.call, CUDA_ERROR_##result)
#define WORKS(call) assert_int_equal(cuda.call, CUDA_SUCCESS)

static const char ptx[] = "// .entry commented_out()\n"
                          ".version 8.0\n.target sm_90\n.address_size 64\n"
                          ".global .align 4 .u32 counters[3];\n"
                          ".visible .entry probe(.param .u8 a, .param .u64 .ptr .align 1 b,\n"
                          "                      .param .align 4 .b8 c[12]) {\n"
                          "  .shared .align 4 .b8 tile[1024];\n"
                          "  { ld.shared.u32 %r1, [tile]; }\n"
                          "}\n";

static CUcontext contexts[2];
static CUstream stream;

static void enter_first_device(void) {
    WORKS(cuInit(0));
    WORKS(cuDevicePrimaryCtxRetain(&contexts[0], 0));
    WORKS(cuDevicePrimaryCtxRetain(&contexts[1], 1));
    WORKS(cuCtxSetCurrent(contexts[0]));
    WORKS(cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING));
}

static CUfunction load_probe(void) {
    CUmodule module = NULL;
    CUfunction function = NULL;
    WORKS(cuModuleLoadData(&module, ptx));
    GIVES(NOT_FOUND, cuModuleGetFunction(&function, module, "commented_out"));
    WORKS(cuModuleGetFunction(&function, module, "probe"));
    return function;
}

static void **probe_arguments(void) {
    static char bytes[12] = "arguments";
    static void *values[] = {bytes, bytes, bytes};
    return values;
}

static CUresult launch(CUfunction function, unsigned grid_y, unsigned block_z, unsigned shared) {
    return cuda.cuLaunchKernel(function, 1, grid_y, 1, 1, 1, block_z, shared, stream,
                               probe_arguments(), NULL);
}

static uint32_t *pinned_words(size_t count) {
    void *memory = NULL;
    WORKS(cuMemHostAlloc(&memory, count * WORD, 0));
    return memset(memory, 0, count * WORD);
}

TEST(needs_the_right_context) {
    CUdeviceptr memory = 0;
    GIVES(NOT_INITIALIZED, cuMemAlloc_v2(&memory, 4));
    enter_first_device();
    CUfunction function = load_probe();
    WORKS(cuCtxSetCurrent(NULL));
    GIVES(INVALID_CONTEXT, cuMemAlloc_v2(&memory, 4));

    CUevent event = NULL;
    WORKS(cuCtxSetCurrent(contexts[1]));
    WORKS(cuEventCreate(&event, 0));
    GIVES(INVALID_HANDLE, cuEventRecord(event, stream));
    assert_int_equal(launch(function, 1, 1, 0), CUDA_ERROR_INVALID_HANDLE);
    WORKS(cuDevicePrimaryCtxRelease_v2(1));
    assert_int_equal(census().abandoned, 1);
    GIVES(CONTEXT_IS_DESTROYED, cuMemAlloc_v2(&memory, 4));
    GIVES(INVALID_HANDLE, cuEventQuery(event));
    control->shut_down();
    GIVES(DEINITIALIZED, cuStreamDestroy_v2(stream));
}

TEST(checks_bounds_and_alignment) {
    CONFIGURE(MEMORY_MIB, 1);
    enter_first_device();
    CUdeviceptr memory = 0;
    char host[104] = {0};
    GIVES(OUT_OF_MEMORY, cuMemAlloc_v2(&memory, MIB + 1));
    WORKS(cuMemAlloc_v2(&memory, 100));
    GIVES(INVALID_VALUE, cuMemcpyAsync(memory + 1, (CUdeviceptr)host, 100, stream));
    GIVES(INVALID_VALUE, cuMemsetD32Async(memory, 0, 26, stream));
    GIVES(INVALID_VALUE, cuMemsetD32Async(memory + 2, 0, 1, stream));
    GIVES(INVALID_VALUE, cuMemsetD2D16Async(memory, 5, 0, 1, 2, stream));
    GIVES(INVALID_VALUE, cuMemsetD8Async((CUdeviceptr)host, 0, 1, stream));
    GIVES(INVALID_VALUE, cuMemPrefetchAsync(memory, 100, 0, stream));
    WORKS(cuMemHostRegister_v2(host, sizeof host, 0));
    GIVES(HOST_MEMORY_ALREADY_REGISTERED, cuMemHostRegister_v2(host + 1, 1, 0));
    GIVES(INVALID_VALUE, cuMemFreeHost(host));
    WORKS(cuMemHostUnregister(host));
    GIVES(INVALID_VALUE, cuMemFree_v2(memory + 4));
    WORKS(cuMemFree_v2(memory));
    GIVES(INVALID_VALUE, cuMemcpyAsync((CUdeviceptr)host, memory, 1, stream));
}

static bool crashes_on_reading(const volatile uint32_t *word) {
    pid_t child = fork();
    if (child == 0) {
        signal(SIGSEGV, SIG_DFL);
        setrlimit(RLIMIT_CORE, &(struct rlimit){0});
        _exit((int)(*word & 1));
    }
    int status = child_status(child);
    return WIFSIGNALED(status) && WTERMSIG(status) == SIGSEGV;
}

TEST(keeps_device_memory_from_the_host) {
    start();
    uint32_t *words = new_words(64);
    assert_true(crashes_on_reading(words));
    run(KERNEL("count_from", POINTER(words), U32(5)), 64, 0);
    WORDS_ARE(download(words, 64 * WORD), 64, 5, 1);
    assert_true(crashes_on_reading(words));
    assert_false(crashes_on_reading(new_usm(UR_USM_TYPE_SHARED, NULL, WORD)));
}

TEST(enforces_launch_limits) {
    enter_first_device();
    CUfunction function = load_probe();
    assert_int_equal(launch(function, 65535, 64, 47 * KIB), CUDA_SUCCESS);
    assert_int_equal(launch(function, 65536, 1, 0), CUDA_ERROR_INVALID_VALUE);
    assert_int_equal(launch(function, 0, 1, 0), CUDA_ERROR_INVALID_VALUE);
    assert_int_equal(launch(function, 1, 65, 0), CUDA_ERROR_INVALID_VALUE);
    assert_int_equal(launch(function, 1, 1, 47 * KIB + 1), CUDA_ERROR_INVALID_VALUE);
    int attribute = CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES;
    GIVES(INVALID_VALUE, cuFuncSetAttribute(function, attribute, 226 * KIB + 1));
    WORKS(cuFuncSetAttribute(function, attribute, 226 * KIB));
    assert_int_equal(launch(function, 1, 1, 226 * KIB), CUDA_SUCCESS);
    assert_int_equal(last_launch()->argument_size, 28);
    assert_string_equal((const char *)last_launch()->arguments + 16, "arguments");

    void **values = probe_arguments();
    WORKS(cuLaunchCooperativeKernel(function, 12, 1, 1, 256, 1, 1, 0, stream, values));
    GIVES(COOPERATIVE_LAUNCH_TOO_LARGE,
          cuLaunchCooperativeKernel(function, 13, 1, 1, 256, 1, 1, 0, stream, values));
    GIVES(COOPERATIVE_LAUNCH_TOO_LARGE,
          cuLaunchCooperativeKernel(function, 5, 1, 1, 1024, 1, 1, 0, stream, values));
    GIVES(COOPERATIVE_LAUNCH_TOO_LARGE,
          cuLaunchCooperativeKernel(function, 9, 1, 1, 32, 1, 1, 100 * KIB, stream, values));

    CUmodule module = NULL;
    GIVES(INVALID_IMAGE, cuModuleLoadData(&module, "no code"));
    GIVES(INVALID_PTX, cuModuleLoadData(&module, ".version 8.0 .target sm_90 .entry open() {"));
}

TEST(waits_keep_the_record_that_they_saw) {
    enter_first_device();
    CUstream other = NULL;
    CUevent event = NULL;
    CUevent untimed = NULL;
    float milliseconds = 0;
    WORKS(cuStreamCreate(&other, CU_STREAM_NON_BLOCKING));
    WORKS(cuEventCreate(&event, 0));
    WORKS(cuEventCreate(&untimed, CU_EVENT_DISABLE_TIMING));
    WORKS(cuEventQuery(event));
    GIVES(INVALID_HANDLE, cuEventElapsedTime(&milliseconds, event, event));

    CUdeviceptr word = 0;
    uint32_t *seen = pinned_words(1);
    CUfunction function = load_probe();
    WORKS(cuMemAlloc_v2(&word, WORD));
    control->pause(true);
    control->set_kernel_time(5000000);
    assert_int_equal(launch(function, 1, 1, 0), CUDA_SUCCESS);
    WORKS(cuMemsetD32Async(word, 7, 1, stream));
    WORKS(cuEventRecord(event, stream));
    WORKS(cuStreamWaitEvent(other, event, 0));
    WORKS(cuMemcpyAsync((CUdeviceptr)seen, word, WORD, other));
    WORKS(cuEventRecord(event, other));
    WORKS(cuEventRecord(untimed, other));
    GIVES(NOT_READY, cuEventQuery(event));
    GIVES(NOT_READY, cuEventElapsedTime(&milliseconds, event, event));
    control->pause(false);
    WORKS(cuEventSynchronize(untimed));
    assert_int_equal(*seen, 7);
    GIVES(INVALID_HANDLE, cuEventElapsedTime(&milliseconds, event, untimed));
}

TEST(streams_do_not_wait_for_each_other) {
    enter_first_device();
    CUstream other = NULL;
    CUdeviceptr word = 0;
    uint32_t *done = pinned_words(1);
    WORKS(cuStreamCreate(&other, CU_STREAM_NON_BLOCKING));
    WORKS(cuMemAlloc_v2(&word, WORD));
    WORKS(cuMemsetD32Async(word, 1, 1, other));
    WORKS(cuStreamSynchronize(other));

    const uint64_t hour = 3600000000000;
    control->set_kernel_time(hour);
    assert_int_equal(launch(load_probe(), 1, 1, 0), CUDA_SUCCESS);
    WORKS(cuMemsetD32Async(word, 2, 1, stream));
    WORKS(cuMemsetD32Async((CUdeviceptr)done, 3, 1, stream));
    uint32_t pageable = 0;
    WORKS(cuMemcpyAsync((CUdeviceptr)&pageable, word, WORD, other));
    assert_int_equal(pageable, 1);
    GIVES(NOT_READY, cuStreamQuery(stream));

    advance_clock(hour);
    WORKS(cuMemFree_v2(word));
    assert_int_equal(*done, 3);
}

TEST(faults_stick_to_their_context) {
    enter_first_device();
    CUdeviceptr memory = 0;
    control->plant_fault(CUDA_ERROR_ILLEGAL_ADDRESS);
    assert_int_equal(launch(load_probe(), 1, 1, 0), CUDA_SUCCESS);
    GIVES(ILLEGAL_ADDRESS, cuStreamSynchronize(stream));
    GIVES(ILLEGAL_ADDRESS, cuMemAlloc_v2(&memory, 4));
    GIVES(ILLEGAL_ADDRESS, cuCtxSynchronize());
    WORKS(cuCtxSetCurrent(contexts[1]));
    WORKS(cuMemAlloc_v2(&memory, 4));
}

TEST(fails_the_planned_calls) {
    enter_first_device();
    CUdeviceptr memory = 0;
    for (int lasting = 0; lasting <= 1; lasting++) {
        control->plan_failure(
            &(struct simulator_failure){"cuMemAlloc", 1, CUDA_ERROR_UNKNOWN, lasting});
        WORKS(cuMemAlloc_v2(&memory, 4));
        WORKS(cuCtxSynchronize());
        GIVES(UNKNOWN, cuMemAlloc_v2(&memory, 4));
        assert_int_equal(cuda.cuMemAlloc_v2(&memory, 4), lasting ? CUDA_ERROR_UNKNOWN : 0);
        assert_int_equal(control->failures(), 1 + lasting);
    }
    assert_int_equal(control->calls("cuMemAlloc"), 6);
    assert_int_equal(census().allocations, 3);
}
