// CUDA's and HIP's streams, whose calls differ only in their names and in how a device is chosen.
#include "test/random/foreign.h"
#include "test/random/report.h"

#include <dlfcn.h>

enum {
    NON_BLOCKING = 1
};

static struct {
    int (*create_stream)(void **stream, unsigned flags, int priority);
    int (*destroy_stream)(void *stream);
    int (*synchronize)(void *stream);
    int (*set_words)(void *to, unsigned value, size_t count, void *stream);
    int (*allocate)(void **pointer, size_t size);
    int (*set_device)(int device); // HIP's. The next two are CUDA's.
    int (*retain_context)(void **context, int device);
    int (*set_context)(void *context);
} driver;

static void enter(const struct setup *setup, uint32_t device) {
    int number = (int)foreign_device(setup, device);
    void *context = NULL;
    if (driver.set_device) {
        CHECK_DRIVER(driver.set_device(number));
    } else {
        CHECK_DRIVER(driver.retain_context(&context, number));
        CHECK_DRIVER(driver.set_context(context));
    }
}

static void *create_stream(const struct setup *setup, uint32_t device) {
    void *stream = NULL;
    enter(setup, device);
    CHECK_DRIVER(driver.create_stream(&stream, NON_BLOCKING, 0));
    return stream;
}

static void destroy_stream(void *stream) {
    CHECK_DRIVER(driver.destroy_stream(stream));
}

static void fill_words(const struct setup *setup, uint32_t device, void *stream,
                       const struct foreign_fill *fill) {
    enter(setup, device);
    CHECK_DRIVER(driver.set_words(fill->usm ? (void *)fill->usm : (void *)fill->buffer, fill->value,
                                  fill->count, stream));
}

static void finish(void *stream) {
    CHECK_DRIVER(driver.synchronize(stream));
}

static ur_native_handle_t create_buffer(const struct setup *setup, uint32_t device, size_t size) {
    void *pointer = NULL;
    enter(setup, device);
    CHECK_DRIVER(driver.allocate(&pointer, size));
    return (ur_native_handle_t)pointer;
}

static bool free_waits(const struct setup *setup, const void *usm) {
    (void)setup;
    (void)usm;
    return true;
}

const struct foreign_driver *foreign_open_stream(const struct setup *setup) {
    static const struct foreign_driver calls = {free_waits, create_stream, destroy_stream,
                                                fill_words, finish,        create_buffer};
    bool is_cuda = setup->backend == UR_BACKEND_CUDA;
    const char *library = "libcuda.so.1";
    if (is_cuda) {
        driver.retain_context = foreign_find(library, "cuDevicePrimaryCtxRetain");
        driver.set_context = foreign_find(library, "cuCtxSetCurrent");
    } else {
        // The one that the adapter has loaded.
        library = "libamdhip64.so.7";
        library = dlopen(library, RTLD_NOW | RTLD_NOLOAD) ? library : "libamdhip64.so.6";
        driver.set_device = foreign_find(library, "hipSetDevice");
    }
    driver.create_stream = foreign_find(library, is_cuda ? "cuStreamCreateWithPriority"
                                                         : "hipStreamCreateWithPriority");
    driver.destroy_stream =
        foreign_find(library, is_cuda ? "cuStreamDestroy_v2" : "hipStreamDestroy");
    driver.synchronize =
        foreign_find(library, is_cuda ? "cuStreamSynchronize" : "hipStreamSynchronize");
    driver.set_words = foreign_find(library, is_cuda ? "cuMemsetD32Async" : "hipMemsetD32Async");
    driver.allocate = foreign_find(library, is_cuda ? "cuMemAlloc_v2" : "hipMalloc");
    return &calls;
}
