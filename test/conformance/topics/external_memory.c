// Memory that another API has exported. Exportable memory stands for that API's.
#include "test/conformance/fixture/bindless.h"
#include "test/conformance/fixture/external.h"

#include <sys/stat.h>

#define COUNT (16 * KIB)
#define BYTES (COUNT * WORD)

struct shared_memory {
    ur_exp_external_mem_handle_t handle;
    // The other API's side.
    int descriptor;
    size_t descriptor_count; // Of that file's, before the import.
    uint32_t *words;
};

static bool imports(ur_exp_external_mem_type_t type) {
    ur_bool_t answer = 2;
    OK(urBindlessImagesSupportsImportingHandleTypeExp(fixture.device, type, &answer));
    assert_in_range(answer, false, true);
    return answer;
}

static ur_exp_external_mem_type_t imported_type(void) {
    REQUIRE(EXTERNAL_MEMORY_IMPORT_SUPPORT_EXP);
    return imports(OPAQUE_MEMORY) ? OPAQUE_MEMORY : UR_EXP_EXTERNAL_MEM_TYPE_DMA_BUF;
}

// Word i starts as i.
static struct shared_memory share_memory(void) {
    ur_exp_external_mem_type_t type = imported_type();
    REQUIRE(MEMORY_EXPORT_EXPORTABLE_DEVICE_MEM_EXP);
    struct shared_memory memory;
    OK(urMemoryExportAllocExportableMemoryExp(fixture.context, fixture.device, 0, BYTES, type,
                                              (void **)&memory.words));
    uint32_t *counting = scratch(BYTES);
    for (uint32_t i = 0; i < COUNT; i++) {
        counting[i] = i;
    }
    upload(memory.words, counting, BYTES);
    OK(urMemoryExportExportMemoryHandleExp(fixture.context, fixture.device, type, memory.words,
                                           &memory.descriptor));
    memory.descriptor_count = count_descriptors(memory.descriptor);
    int given = dup(memory.descriptor);
    OK(try_import_memory(given, BYTES, type, &memory.handle));
    assert_false(is_open(given));
    return memory;
}

// 0 for NVIDIA's, all of whose descriptors name one device file.
static size_t file_size(const struct shared_memory *memory) {
    struct stat file;
    assert_int_equal(fstat(memory->descriptor, &file), 0);
    return (size_t)file.st_size;
}

static void check_let_go(const struct shared_memory *memory) {
    OK(urQueueFinish(fixture.queue));
    if (file_size(memory) > 0) {
        assert_int_equal(count_descriptors(memory->descriptor), memory->descriptor_count);
    }
    close(memory->descriptor);
    OK(urMemoryExportFreeExportableMemoryExp(fixture.context, fixture.device, memory->words));
}

static ur_result_t try_map(const struct shared_memory *memory, uint64_t offset, uint64_t size,
                           uint32_t **pointer) {
    return urBindlessImagesMapExternalLinearMemoryExp(fixture.context, fixture.device, offset, size,
                                                      memory->handle, (void **)pointer);
}

static uint32_t *map(const struct shared_memory *memory, size_t first, size_t count) {
    uint32_t *pointer = NULL;
    OK(try_map(memory, first * WORD, count * WORD, &pointer));
    return pointer;
}

static ur_result_t unmap(void *pointer) {
    return urBindlessImagesFreeMappedLinearMemoryExp(fixture.context, fixture.device, pointer);
}

static ur_result_t release(const struct shared_memory *memory) {
    return urBindlessImagesReleaseExternalMemoryExp(fixture.context, fixture.device,
                                                    memory->handle);
}

YOKE_TEST(a_mapping_is_device_memory_that_both_sides_see) {
    struct shared_memory memory = share_memory();
    uint32_t *part = map(&memory, 3, 100);
    assert_int_equal(
        QUERY(ur_usm_type_t, urUSMGetMemAllocInfo, fixture.context, part, UR_USM_ALLOC_INFO_TYPE),
        UR_USM_TYPE_DEVICE);
    WORDS_ARE(download(part, 100 * WORD), 100, 3, 1);
    run(KERNEL("add", POINTER(part), U32(1000)), 50, 0);
    upload(part + 60, &(uint32_t){7}, WORD);
    const uint32_t *theirs = download(memory.words, BYTES);
    DATA_IS(theirs[2], 2);
    WORDS_ARE(theirs + 3, 50, 1003, 1);
    DATA_IS(theirs[63], 7);
    OK(unmap(part));
    OK(release(&memory));
    check_let_go(&memory);
}

YOKE_TEST(mappings_overlap_and_end_one_by_one) {
    struct shared_memory memory = share_memory();
    uint32_t *whole = map(&memory, 0, COUNT);
    uint32_t *tail = map(&memory, COUNT - 8, 8);
    uint32_t *tail_again = map(&memory, COUNT - 8, 4);
    upload(whole + COUNT - 8, &(uint32_t){7}, WORD);
    OK(unmap(whole));
    REFUSED(INVALID_VALUE, unmap(whole));
    OK(unmap(tail_again));
    DATA_IS(download_word(tail), 7);
    OK(unmap(tail));
    REFUSED(INVALID_VALUE, unmap(tail));
    uint32_t *later = map(&memory, 5, 1);
    DATA_IS(download_word(later), 5);
    OK(unmap(later));
    OK(release(&memory));
    check_let_go(&memory);
}

YOKE_TEST(it_outlives_its_release_for_mappings_and_work) {
    struct shared_memory memory = share_memory();
    uint32_t *words = map(&memory, 0, COUNT);
    OK(release(&memory));
    DATA_IS(download_word(words + 9), 9);
    store_slowly(fixture.queue, POINTER(words), 77);
    OK(urEnqueueUSMMemcpy(fixture.queue, false, words + 1, words, WORD, NO_EVENTS));
    OK(unmap(words));
    DATA_IS(download_word(memory.words + 1), 77);
    REFUSED(INVALID_VALUE, release(&memory));
    check_let_go(&memory);
}

static ur_result_t try_map_image(const struct shared_memory *memory, struct pixels *image) {
    return urBindlessImagesMapExternalArrayExp(fixture.context, fixture.device, &word_pixels,
                                               &image->description, memory->handle,
                                               (uintptr_t *)&image->pointer);
}

static ur_result_t free_image(struct pixels image) {
    return urBindlessImagesImageFreeExp(fixture.context, fixture.device, (uintptr_t)image.pointer);
}

// Only the driver knows the tiling, so a second image of the same memory reads what one was given.
YOKE_TEST(images_share_its_pixels_and_outlive_its_release) {
    REQUIRE(BINDLESS_IMAGES_SUPPORT_EXP);
    struct shared_memory memory = share_memory();
    struct pixels first = {.description = IMAGE(IMAGE2D, 64, .height = 32), .is_on_device = true};
    struct pixels second = first;
    struct pixels too_large = {.description = IMAGE(IMAGE2D, 256, .height = 65)};
    REFUSED(INVALID_IMAGE_SIZE, try_map_image(&memory, &too_large));
    if (platform_backend() == UR_BACKEND_HIP) {
        REFUSED(UNSUPPORTED_FEATURE, try_map_image(&memory, &first));
        OK(release(&memory));
        check_let_go(&memory);
        unsupported("HIP maps no imported memory as an image");
    }
    OK(try_map_image(&memory, &first));
    OK(try_map_image(&memory, &second));
    OK(release(&memory));
    uintptr_t view;
    OK(make_unsampled(second, &view));
    size_t size = bytes_in(&first.description);
    void *given = random_bytes(size);
    const ur_rect_offset_t corner = {0, 0, 0};
    OK(copy_pixels(first, corner, on_host(&first.description, given), corner,
                   all_of(&first.description)));
    OK(free_image(first));
    SAME_BYTES(read_pixels(second), given, size);
    OK(free_image(second));
    OK(urBindlessImagesUnsampledImageHandleDestroyExp(fixture.context, fixture.device, view));
    check_let_go(&memory);
}

YOKE_TEST(a_mapping_ends_with_its_context) {
    ur_context_handle_t shared = fixture.context;
    struct shared_memory memory = share_memory();
    OK(release(&memory));
    ur_context_handle_t own = fixture.context = new_context(1, &fixture.device);
    ur_result_t result =
        try_import_memory(dup(memory.descriptor), BYTES, imported_type(), &memory.handle);
    fixture.context = shared;
    OK(result);
    uint32_t *pointer;
    REFUSED(INVALID_CONTEXT, try_map(&memory, 0, BYTES, &pointer));
    REFUSED(INVALID_CONTEXT, release(&memory));
    OK(urBindlessImagesMapExternalLinearMemoryExp(own, fixture.device, 0, BYTES, memory.handle,
                                                  (void **)&pointer));
    OK(urBindlessImagesReleaseExternalMemoryExp(own, fixture.device, memory.handle));
    OK(urContextRelease(disown(own)));
    check_let_go(&memory);
}

YOKE_TEST(what_lies_outside_is_refused) {
    struct shared_memory memory = share_memory();
    uint32_t *pointer = NULL;
    REFUSED(INVALID_SIZE, try_map(&memory, 0, 0, &pointer));
    REFUSED(INVALID_SIZE, try_map(&memory, 1, BYTES, &pointer));
    REFUSED(INVALID_SIZE, try_map(&memory, UINT64_MAX, 2, &pointer));
    assert_null(pointer);
    ur_exp_external_mem_handle_t larger = NULL;
    if (file_size(&memory) > 0) {
        REFUSED(INVALID_SIZE, try_import_memory(memory.descriptor, file_size(&memory) + 1,
                                                imported_type(), &larger));
    }
    pointer = map(&memory, COUNT - 1, 1);
    REFUSED(INVALID_SIZE,
            urEnqueueUSMMemcpy(fixture.queue, true, scratch(8), pointer, 8, NO_EVENTS));
    REFUSED(INVALID_MEM_OBJECT, urUSMFree(fixture.context, pointer));
    REFUSED(INVALID_VALUE, unmap(new_words(1)));
    OK(unmap(pointer));
    OK(release(&memory));
    check_let_go(&memory);
}

YOKE_TEST(the_queries_agree_with_the_import) {
    int file = new_memory_file(BYTES);
    bool imports_any = false;
    for (ur_exp_external_mem_type_t type = 0;
         type <= UR_EXP_EXTERNAL_MEM_TYPE_WIN32_NT_DX11_RESOURCE; type++) {
        describe_case("type %d", type);
        ur_exp_external_mem_handle_t memory;
        if (imports(type)) {
            assert_true(type == OPAQUE_MEMORY || type == UR_EXP_EXTERNAL_MEM_TYPE_DMA_BUF);
            imports_any = true;
        } else {
            REFUSED(UNSUPPORTED_FEATURE, try_import_memory(file, BYTES, type, &memory));
        }
    }
    assert_int_equal(DEVICE_INFO(ur_bool_t, EXTERNAL_MEMORY_IMPORT_SUPPORT_EXP), imports_any);
    assert_int_equal(close(file), 0);
}

YOKE_TEST(a_refused_descriptor_stays_the_callers) {
    ur_exp_external_mem_type_t type = imported_type();
    ur_exp_external_mem_handle_t memory = NULL;
    int ends[2];
    assert_int_equal(pipe(ends), 0);
    close(ends[1]);
    REFUSED(INVALID_VALUE, try_import_memory(ends[1], BYTES, type, &memory));
    CONTAINS(last_error(), "is not open");
    REFUSED(INVALID_SIZE, try_import_memory(ends[0], 0, type, &memory));
    // HIP has one error for a wrong file and for a lack of memory.
    REFUSED_EITHER(INVALID_VALUE, OUT_OF_DEVICE_MEMORY,
                   try_import_memory(ends[0], BYTES, type, &memory));
    CONTAINS(last_error(), "is not memory");
    ur_exp_external_mem_desc_t bare = {.stype = UR_STRUCTURE_TYPE_EXP_EXTERNAL_MEM_DESC};
    REFUSED(INVALID_VALUE, urBindlessImagesImportExternalMemoryExp(fixture.context, fixture.device,
                                                                   BYTES, type, &bare, &memory));
    assert_null(memory);
    assert_int_equal(count_descriptors(ends[0]), 1);
    close(ends[0]);
}
