#include "spaces/check_record.h"

#include "spaces/checks.h"
#include "spaces/debugging.h"
#include "spaces/names.h"

#define REPORT_SIZE offsetof(struct check_record, scratch)

static _Thread_local void *record;

yoke_status_t check_record_pass(const yoke_place_t *place, ur_kernel_handle_t kernel,
                                uint32_t index) {
    const char *action = "preparing the kernel's checks";
    if (!record) {
        const ur_usm_desc_t for_any_element = {.stype = UR_STRUCTURE_TYPE_USM_DESC, .align = 128};
        TRY(place_status(place,
                         urUSMDeviceAlloc(place->info.context, place->info.device, &for_any_element,
                                          NULL, sizeof(struct check_record), &record),
                         action));
        TRY(place_status(
            place,
            urEnqueueUSMFill(yoke_stream_here()->queue, record, 1, "", REPORT_SIZE, 0, NULL, NULL),
            action));
    }
    return place_status(place, urKernelSetArgPointer(kernel, index, NULL, record), action);
}

// A kernel that overran its memory may have written anything here.
static yoke_status_t explain(struct check_record *found) {
    found->code[sizeof found->code - 1] = '\0';
    found->file[sizeof found->file - 1] = '\0';
    names_restore(found->code);
    return found->is_index ? fail_index(found->file, found->line, found->code, found->dimension,
                                        found->index, found->extent)
                           : fail(UR_RESULT_ERROR_INVALID_OPERATION, "%s:%u: assert(%s) failed",
                                  found->file, found->line, found->code);
}

yoke_status_t check_record_collect(const yoke_place_t *place) {
    if (!record) {
        return YOKE_OK;
    }
    struct check_record found;
    yoke_status_t status = place_status(place,
                                        urEnqueueUSMMemcpy(yoke_stream_here()->queue, true, &found,
                                                           record, REPORT_SIZE, 0, NULL, NULL),
                                        "waiting for the kernel's checks");
    urUSMFree(place->info.context, record);
    record = NULL;
    return status == YOKE_OK && found.failures != 0 ? announce(explain(&found)) : status;
}
