#include "adapters/core/base/entry.h"

#include "adapters/backend/native.h"
#include "ur_names.h"
#include "util/log.h"
#include "util/neighbours.h"

#include <pthread.h>

bool entry_forked;

ur_result_t entry_refuse_handle(const void *handle, enum handle_type type, ur_result_t code,
                                const char *parameter) {
    const struct object *object = handle;
    if (object->dispatch != front_slots) {
        return fail(code, "%s (%p) is not a handle of this adapter", parameter, handle);
    }
    if (object->type != type) {
        return fail(code, "%s (%p) is a handle of another type", parameter, handle);
    }
    return fail(code, "%s (%p) has been released", parameter, handle);
}

ur_result_t entry_report(const char *function, ur_result_t result) {
    const struct error *error = error_last();
    error_record(result, error->vendor_code, "%s: %s", function, error->message);

    // Clients probe for what is supported, so a refusal is no news.
    bool is_probe = result == UR_RESULT_ERROR_UNSUPPORTED_FEATURE ||
                    result == UR_RESULT_ERROR_UNSUPPORTED_ENUMERATION ||
                    (result == UR_RESULT_ERROR_INVALID_BINARY && error->vendor_code == 0);
    log_write(is_probe ? UR_LOGGER_LEVEL_INFO : UR_LOGGER_LEVEL_ERROR, __FILE__, __LINE__,
              "%s (%s)", error->message, result_name(result));
    return result;
}

static void note_fork(void) {
    entry_forked = true;
}

void entry_guard_against_fork(void) {
    pthread_atfork(NULL, NULL, note_fork);
}

ur_result_t entry_answer_in_child(const char *function, bool only_releases) {
    if (only_releases) {
        return UR_RESULT_SUCCESS;
    }
    // Not logged: the log's lock may have been taken when the process forked.
    return fail(UR_RESULT_ERROR_INVALID_OPERATION,
                "%s: this process is a fork of one that had started the driver; fork earlier, or "
                "exec in the child",
                function);
}

void entry_note_native_call(void) {
    if (backend_has_native_handles) {
        neighbours_note_native_handle();
    }
}
