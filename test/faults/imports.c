// The sweep of imported memory and semaphores, which also watches their descriptors.
#include "test/conformance/fixture/bindless.h"
#include "test/conformance/fixture/external.h"
#include "test/faults/sweep.h"

#define COUNT 64
#define BYTES (COUNT * WORD)

// The exporter's descriptors last as long as the process.
static int memory_file = -1;
static int semaphore_file = -1;

static struct {
    int given; // Still the scenario's, or -1.
    ur_exp_external_mem_handle_t memory;
    ur_exp_external_semaphore_handle_t semaphore;
    void *pointers[2];
    uintptr_t mipmap;
} made;

static void export_files(void) {
    if (memory_file < 0) {
        memory_file = new_memory_file(BYTES);
        semaphore_file = semaphore_file_create(SEMAPHORE_FILE_TIMELINE);
    }
    assert_int_equal(count_descriptors(memory_file), 1);
    assert_int_equal(count_descriptors(semaphore_file), 1);
    assert_int_equal(pwrite(memory_file, (uint32_t[COUNT]){0}, BYTES, 0), BYTES);
}

static void release_imports(void) {
    assert_true(made.given < 0 || close(made.given) == 0);
    for (size_t i = 0; i < COUNT_OF(made.pointers); i++) {
        if (made.pointers[i]) {
            OK(urBindlessImagesFreeMappedLinearMemoryExp(fixture.context, fixture.device,
                                                         made.pointers[i]));
        }
    }
    if (made.mipmap) {
        OK(urBindlessImagesMipmapFreeExp(fixture.context, fixture.device, made.mipmap));
    }
    if (made.memory) {
        OK(urBindlessImagesReleaseExternalMemoryExp(fixture.context, fixture.device, made.memory));
    }
    if (made.semaphore) {
        OK(urBindlessImagesReleaseExternalSemaphoreExp(fixture.context, fixture.device,
                                                       made.semaphore));
    }
}

SCENARIO(imports, 1, export_files) {
    ur_queue_handle_t queue = sweep_queue(0, IN_ORDER);
    made = (__typeof__(made)){.given = dup(memory_file)};
    sweep_defer(release_imports);
    STEP(try_import_memory(made.given, BYTES, OPAQUE_MEMORY, &made.memory));
    made.given = -1;
    for (size_t i = 0; i < COUNT_OF(made.pointers); i++) {
        STEP(urBindlessImagesMapExternalLinearMemoryExp(fixture.context, fixture.device, i * WORD,
                                                        BYTES - i * WORD, made.memory,
                                                        &made.pointers[i]));
    }
    if (!is_hip()) {
        const ur_image_desc_t mipmap = IMAGE(IMAGE2D, 4, .height = 4, .numMipLevel = 3);
        STEP(urBindlessImagesMapExternalArrayExp(fixture.context, fixture.device, &word_pixels,
                                                 &mipmap, made.memory, &made.mipmap));
        made.given = dup(semaphore_file);
        STEP(try_import_semaphore(made.given, TIMELINE, &made.semaphore));
        made.given = -1;
        STEP(SIGNAL(queue, made.semaphore, 1, NO_EVENTS));
        ur_event_handle_t *wait = new_event();
        STEP(WAIT_FOR(queue, made.semaphore, 1, 0, NULL, wait));
    }
    static const uint32_t seven = 7;
    STEP(urEnqueueUSMFill(queue, made.pointers[1], WORD, &seven, BYTES - WORD, NO_EVENTS));
    WAIT(urQueueFinish(queue));
    uint32_t words[COUNT];
    assert_int_equal(pread(memory_file, words, BYTES, 0), BYTES);
    assert_int_equal(words[0], 0);
    WORDS_ARE(words + 1, COUNT - 1, seven, 0);
}
