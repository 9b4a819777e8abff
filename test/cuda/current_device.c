// Which device is a thread's current one after a call.
#include "test/cuda/harness.h"

#include <pthread.h>

static void *driver;

static CUcontext context_of(int device) {
    CUcontext context = NULL;
    assert_int_equal(cuda.cuDevicePrimaryCtxRetain(&context, device), CUDA_SUCCESS);
    return context;
}

// -1 for none.
static int current_device(void) {
    if (is_hip()) {
        int device = -1;
        ((int (*)(int *))dlsym(driver, "hipGetDevice"))(&device);
        return device;
    }
    CUcontext context = NULL;
    cuda.cuCtxGetCurrent(&context);
    return context == NULL ? -1 : context != context_of(0);
}

static void choose_device(int device) {
    assert_int_equal(is_hip() ? ((int (*)(int))dlsym(driver, "hipSetDevice"))(device)
                              : (int)cuda.cuCtxSetCurrent(context_of(device)),
                     0);
}

TEST(the_programs_choice_stays) {
    start();
    driver = become_neighbour();
    choose_device(1);
    check_runtime_works();
    assert_int_equal(current_device(), 1);
    release_kept();
    assert_int_equal(current_device(), 1);
    fixture.queue = new_queue(IN_ORDER);
}

TEST(without_one_the_calls_device_is_current) {
    start();
    driver = become_neighbour();
    ur_device_handle_t other = second_device();
    new_queue_on(new_context(1, &other), other, IN_ORDER);
    assert_int_equal(current_device(), 1);
    new_words(1);
    assert_int_equal(current_device(), 0);
}

static void note_devices(ur_queue_handle_t queue, void *data) {
    int *seen = data;
    seen[0] = current_device();
    OK(urQueueGetNativeHandle(queue, NULL, &(ur_native_handle_t){0}));
    seen[1] = current_device();
}

TEST(a_native_command_has_its_queues_device) {
    start();
    driver = become_neighbour();
    choose_device(1);
    int seen[2] = {-1, -1};
    OK(urEnqueueNativeCommandExp(fixture.queue, note_devices, seen, 0, NULL, NULL, NO_EVENTS));
    assert_int_equal(seen[0], 0);
    assert_int_equal(seen[1], 0);
    assert_int_equal(current_device(), 1);
}

static void *allocate_from_cache(void *found) {
    uint64_t allocations = control->calls("cuMemAlloc");
    new_usm(UR_USM_TYPE_DEVICE, NULL, KIB);
    cuda.cuCtxGetCurrent(found);
    return (void *)(uintptr_t)(control->calls("cuMemAlloc") - allocations);
}

TEST(an_allocation_from_the_cache_makes_it_current_too) {
    if (is_hip()) {
        unsupported("a thread always has a device");
    }
    start();
    OK(urUSMFree(fixture.context, disown(new_usm(UR_USM_TYPE_DEVICE, NULL, KIB))));
    pthread_t thread;
    CUcontext found = NULL;
    void *allocations = NULL;
    assert_int_equal(pthread_create(&thread, NULL, allocate_from_cache, (void *)&found), 0);
    assert_int_equal(pthread_join(thread, &allocations), 0);
    assert_null(allocations);
    assert_ptr_equal(found, context_of(0));
}
