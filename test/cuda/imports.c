// Imports where the driver's own habits matter.
#include "test/conformance/fixture/external.h"
#include "test/cuda/harness.h"

#include <errno.h>
#include <stdatomic.h>
#include <sys/syscall.h>

static atomic_uint bad_closes;

// In the C library's place, for the adapter and the driver too.
int close(int descriptor) {
    int result = (int)syscall(SYS_close, descriptor);
    bad_closes += result != 0 && errno == EBADF;
    return result;
}

// CUDA closes what it refuses as memory, unless it has not come to look at it.
TEST(no_descriptor_is_closed_twice_or_left_open) {
    start();
    int ends[2];
    assert_int_equal(pipe(ends), 0);
    close(ends[1]);
    ur_exp_external_mem_handle_t memory;
    ur_exp_external_semaphore_handle_t semaphore;
    REFUSED_EITHER(INVALID_VALUE, OUT_OF_DEVICE_MEMORY,
                   try_import_memory(ends[0], KIB, OPAQUE_MEMORY, &memory));
    REFUSED_EITHER(INVALID_VALUE, UNSUPPORTED_FEATURE,
                   try_import_semaphore(ends[0], BINARY, &semaphore));
    control->plan_failure(
        &(struct simulator_failure){.prefix = "cuImport", .result = CUDA_ERROR_OUT_OF_MEMORY});
    REFUSED(OUT_OF_DEVICE_MEMORY, try_import_memory(ends[0], KIB, OPAQUE_MEMORY, &memory));
    assert_int_equal(count_descriptors(ends[0]), 1);

    int file = new_memory_file(KIB);
    OK(try_import_memory(dup(file), KIB, OPAQUE_MEMORY, &memory));
    OK(urBindlessImagesReleaseExternalMemoryExp(fixture.context, fixture.device, memory));
    assert_int_equal(count_descriptors(file), 1);
    assert_int_equal(bad_closes, 0);
}

// NVIDIA's descriptors tell no size, and the import takes any.
TEST(memory_that_is_smaller_than_was_said_is_not_mapped) {
    start();
    ur_exp_external_mem_handle_t memory;
    OK(try_import_memory(new_memory_file(0), MIB, OPAQUE_MEMORY, &memory));
    void *pointer;
    REFUSED(INVALID_SIZE, urBindlessImagesMapExternalLinearMemoryExp(
                              fixture.context, fixture.device, 0, KIB, memory, &pointer));
    CONTAINS(last_error(), "smaller than the 1048576 bytes");
    OK(urBindlessImagesReleaseExternalMemoryExp(fixture.context, fixture.device, memory));
}

TEST(they_belong_to_one_device_of_the_context) {
    start();
    const ur_device_handle_t devices[] = {fixture.device, second_device()};
    ur_context_handle_t own = fixture.context;
    ur_context_handle_t context = fixture.context = new_context(2, devices);
    ur_exp_external_mem_handle_t memory;
    void *pointer;
    OK(try_import_memory(new_memory_file(KIB), KIB, OPAQUE_MEMORY, &memory));
    REFUSED(INVALID_DEVICE, urBindlessImagesMapExternalLinearMemoryExp(context, devices[1], 0, KIB,
                                                                       memory, &pointer));
    OK(urBindlessImagesMapExternalLinearMemoryExp(context, devices[0], 0, KIB, memory, &pointer));
    REFUSED(INVALID_VALUE, urBindlessImagesFreeMappedLinearMemoryExp(context, devices[1], pointer));
    OK(urBindlessImagesFreeMappedLinearMemoryExp(context, devices[0], pointer));
    OK(urBindlessImagesReleaseExternalMemoryExp(context, devices[0], memory));
    if (!is_hip()) {
        struct shared_semaphore semaphore = share_semaphore(BINARY);
        REFUSED(INVALID_DEVICE, SIGNAL(new_queue_on(context, devices[1], IN_ORDER),
                                       semaphore.handle, 0, NO_EVENTS));
        end_semaphore(&semaphore);
    }
    fixture.context = own;
}
