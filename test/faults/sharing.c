// The sweeps of handles for other processes, and of exportable memory. The end of the context puts
// the handles, and ends what an abandoned round has left open.
#include "test/faults/sweep.h"

#include <unistd.h>

// Static, because an abandoned scenario's copies may still be running.
static uint32_t input = 17;
static uint32_t output;
static ur_physical_mem_handle_t made;
static ur_physical_mem_handle_t opened;

static void pass_word(ur_queue_handle_t queue, void *to, const void *from) {
    input++;
    STEP(urEnqueueUSMMemcpy(queue, true, to, &input, WORD, NO_EVENTS));
    STEP(urEnqueueUSMMemcpy(queue, true, &output, from, WORD, NO_EVENTS));
    assert_int_equal(output, input);
}

SCENARIO(memory_and_event, 1, NULL) {
    ur_queue_handle_t queue = sweep_queue(0, IN_ORDER);
    void **memory = kept_slot(KIND_USM);
    void *bytes = NULL;
    size_t size = 0;
    void *pointer = NULL;
    STEP(try_allocate(UR_USM_TYPE_DEVICE, NULL, WORD, memory));
    STEP(urIPCGetMemHandleExp(fixture.context, *memory, &bytes, &size));
    STEP(urIPCOpenMemHandleExp(fixture.context, fixture.device, bytes, size, &pointer));
    pass_word(queue, *memory, pointer);
    STEP(urIPCCloseMemHandleExp(fixture.context, pointer));

    ur_exp_event_desc_t shared = {UR_STRUCTURE_TYPE_EXP_EVENT_DESC, NULL,
                                  UR_EXP_EVENT_FLAG_IPC_EXP};
    ur_event_handle_t *event = new_event();
    ur_event_handle_t *other = new_event();
    STEP(urEventCreateExp(fixture.context, fixture.device, &shared, event));
    STEP(urIPCGetEventHandleExp(*event, &bytes, &size));
    STEP(urIPCOpenEventHandleExp(fixture.context, bytes, size, other));
    STEP(urEnqueueEventsWaitWithBarrierExt(queue, NULL, 0, NULL, event));
    STEP(urEnqueueEventsWait(queue, 1, other, NULL));
}

static void release_physical(void) {
    OK(urPhysicalMemRelease(made));
    if (opened) {
        OK(urIPCClosePhysMemHandleExp(fixture.context, opened));
        opened = NULL;
    }
    // Exportable memory is a mapping, whose end waits for nothing; see the sweep of virtual memory.
    sweep_end_failures();
}

SCENARIO(physical_and_exportable_memory, 1, NULL) {
    ur_physical_mem_properties_t shared = {UR_STRUCTURE_TYPE_PHYSICAL_MEM_PROPERTIES, NULL,
                                           UR_PHYSICAL_MEM_FLAG_ENABLE_IPC};
    void *bytes = NULL;
    size_t size = 0;
    STEP(urPhysicalMemCreate(fixture.context, fixture.device, 2 * MIB, &shared, &made));
    sweep_defer(release_physical);
    STEP(urIPCGetPhysMemHandleExp(fixture.context, made, &bytes, &size));
    STEP(urIPCOpenPhysMemHandleExp(fixture.context, fixture.device, bytes, size, &opened));

    const ur_exp_external_mem_type_t type = UR_EXP_EXTERNAL_MEM_TYPE_OPAQUE_FD;
    void *memory = NULL;
    int file = -1;
    STEP(urMemoryExportAllocExportableMemoryExp(fixture.context, fixture.device, 0, WORD, type,
                                                &memory));
    STEP(urMemoryExportExportMemoryHandleExp(fixture.context, fixture.device, type, memory, &file));
    assert_int_equal(close(file), 0);
    pass_word(sweep_queue(0, IN_ORDER), memory, memory);
}

TEST(validation_knows_exportable_memory_until_its_free) {
    setenv("YOKE_VALIDATE", "on", 1);
    start();
    void *memory = NULL;
    OK(urMemoryExportAllocExportableMemoryExp(fixture.context, fixture.device, 0, 2,
                                              UR_EXP_EXTERNAL_MEM_TYPE_OPAQUE_FD, &memory));
    REFUSED(INVALID_VALUE, urIPCCloseMemHandleExp(fixture.context, memory));
    REFUSED(INVALID_SIZE,
            urEnqueueUSMMemcpy(fixture.queue, true, &output, memory, WORD, NO_EVENTS));
    CONTAINS(last_error(), "2 bytes of exportable memory");
    OK(urMemoryExportFreeExportableMemoryExp(fixture.context, fixture.device, memory));
    REFUSED(INVALID_MEM_OBJECT,
            urEnqueueUSMMemcpy(fixture.queue, true, &output, memory, 2, NO_EVENTS));
    CONTAINS(last_error(), "exportable memory that have been freed");
}
