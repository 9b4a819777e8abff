#include "loader/adapters.h"

#include "loader/dispatch.h"
#include "loader/lifetime.h"
#include "util/array.h"
#include "util/error.h"
#include "util/log.h"
#include "util/numbers.h"

#include <stdio.h>
#include <stdlib.h>
#include <yoke/extensions.h>

static struct adapter_set sets[2 * CLIENT_KIND_COUNT * RELEASE_COUNT];

struct adapter_set *adapters_set_for(const struct release *release, bool has_oneapi,
                                     enum client_kind kind) {
    ASSERT_LOADER_LOCKED();
    struct adapter_set *set =
        &sets[2 * (CLIENT_KIND_COUNT * (release - releases) + kind) + has_oneapi];
    if (!set->release) {
        set->release = release;
        set->kind = kind;
        list_init(&set->files);
    }
    return set;
}

static struct adapter_file *file_at(struct list *link) {
    return CONTAINER_OF(link, struct adapter_file, link);
}

void adapters_add(struct adapter_set *set, struct adapter_file *file) {
    ASSERT_LOADER_LOCKED();
    list_append(&set->files, &file->link);
    if (file->table) {
        log_info("loaded adapter %s from %s", file->name, file->path);
    } else {
        log_info("skipped adapter %s%s%s: %s", file->name, file->path[0] ? " at " : "", file->path,
                 file->reason);
    }
}

bool adapters_have_library(const struct adapter_set *set, const void *library) {
    LIST_FOR_EACH(link, &set->files) {
        if (file_at(link)->library == library) {
            return true;
        }
    }
    return false;
}

const struct adapter_file *adapters_find_backend(const struct adapter_set *set,
                                                 ur_backend_t backend) {
    LIST_FOR_EACH(link, &set->files) {
        if (file_at(link)->table && file_at(link)->backend == backend) {
            return file_at(link);
        }
    }
    return NULL;
}

ur_result_t adapters_reply_reports(const struct adapter_set *set, const struct reply *reply) {
    ASSERT_LOADER_LOCKED();
    struct ARRAY_OF(yoke_adapter_report_t) reports = {0};
    LIST_FOR_EACH(link, &set->files) {
        const struct adapter_file *file = file_at(link);
        yoke_adapter_report_t report = {
            .pName = file->name,
            .pPath = file->path[0] ? file->path : NULL,
            .pReason = file->table ? NULL : file->reason,
            .pRemedy = file->remedy,
        };
        ARRAY_PUSH(&reports, report);
    }
    return REPLY_ARRAY(reply, &reports);
}

void adapters_show(const struct adapter_set *set, const char *client) {
    LIST_FOR_EACH(link, &set->files) {
        const struct adapter_file *file = file_at(link);
        if (file->table) {
            fprintf(stderr, "yoke: %s gets %s from %s\n", client, file->name, file->path);
        }
    }
}

void adapters_clear(struct adapter_set *set) {
    ASSERT_LOADER_LOCKED();
    LIST_FOR_EACH(link, &set->files) {
        adapter_file_release(file_at(link));
        free(file_at(link));
    }
    list_init(&set->files);
    set->is_searched = false;
}

void adapters_clear_all(void) {
    for (size_t i = 0; i < COUNT_OF(sets); i++) {
        if (sets[i].release) {
            adapters_clear(&sets[i]);
        }
    }
}

static ur_result_t take_reference(struct adapter_file *file, ur_adapter_handle_t *adapter) {
    *adapter = file->unclaimed;
    file->unclaimed = NULL;
    uint32_t count = 0;
    ur_result_t result = *adapter ? UR_RESULT_SUCCESS : file->calls.pfnGet(1, adapter, &count);
    if (result != UR_RESULT_SUCCESS || !*adapter) {
        result = result == UR_RESULT_SUCCESS ? UR_RESULT_ERROR_UNKNOWN : result;
        return fail(result, "urAdapterGet: %s no longer offers an adapter", file->path);
    }
    return UR_RESULT_SUCCESS;
}

ur_result_t adapters_get(const struct adapter_set *set, uint32_t capacity,
                         ur_adapter_handle_t *adapters, uint32_t *count) {
    ASSERT_LOADER_LOCKED();
    uint32_t total = 0;
    LIST_FOR_EACH(link, &set->files) {
        if (!file_at(link)->table) {
            continue;
        }
        ur_result_t result = adapters && total < capacity
                                 ? take_reference(file_at(link), &adapters[total])
                                 : UR_RESULT_SUCCESS;
        if (result != UR_RESULT_SUCCESS) {
            for (uint32_t i = 0; i < total; i++) {
                dispatch_to_adapters.Adapter.pfnRelease(adapters[i]);
            }
            return result;
        }
        total++;
    }
    if (count) {
        *count = total;
    }
    return UR_RESULT_SUCCESS;
}

static ur_result_t reply_path(const ur_dditable_t *table, const struct reply *reply) {
    for (size_t i = 0; i < COUNT_OF(sets); i++) {
        if (!sets[i].release) {
            continue;
        }
        LIST_FOR_EACH(link, &sets[i].files) {
            if (file_at(link)->table == table) {
                return reply_string(reply, file_at(link)->path);
            }
        }
    }
    return fail(UR_RESULT_ERROR_INVALID_VALUE, "hAdapter is not from this loader's urAdapterGet");
}

ur_result_t loader_adapter_get_info(ur_adapter_handle_t adapter, ur_adapter_info_t query,
                                    size_t capacity, void *value, size_t *size_out) {
    const ur_dditable_t *table = dispatch_word_of(adapter);
    if (query == YOKE_ADAPTER_INFO_LIBRARY_PATH) {
        loader_lock();
        ur_result_t result = reply_path(table, &(struct reply){capacity, value, size_out, 0});
        loader_unlock();
        return dispatch_report("urAdapterGetInfo", result);
    }
    if (!table->Adapter.pfnGetInfo) {
        return dispatch_refuse_empty_slot("urAdapterGetInfo");
    }
    return table->Adapter.pfnGetInfo(adapter, query, capacity, value, size_out);
}

// The loader and each adapter keep a last error of their own, and the client wants the later one.
ur_result_t loader_adapter_get_last_error(ur_adapter_handle_t adapter, const char **message,
                                          int32_t *vendor_code) {
    const ur_adapter_dditable_t *calls = &dispatch_word_of(adapter)->Adapter;
    *message = "";
    *vendor_code = 0;
    ur_result_t result = calls->pfnGetLastError
                             ? calls->pfnGetLastError(adapter, message, vendor_code)
                             : UR_RESULT_SUCCESS;
    const struct error *own = error_last();
    if (own->time == 0) {
        return result;
    }
    uint64_t adapter_time = 0;
    if (*message && **message) {
        // Copied first, because a foreign adapter may record its refusal of the query.
        static _Thread_local char both[2 * sizeof own->message + 64];
        snprintf(both, sizeof both, "%.1023s (the loader's last error: %s)", *message,
                 own->message);
        if (!calls->pfnGetInfo ||
            calls->pfnGetInfo(adapter, YOKE_ADAPTER_INFO_LAST_ERROR_TIME, sizeof adapter_time,
                              &adapter_time, NULL) != UR_RESULT_SUCCESS) {
            *message = both;
            return result;
        }
    }
    if (adapter_time >= own->time) {
        return result;
    }
    *message = own->message;
    *vendor_code = own->vendor_code;
    return UR_RESULT_SUCCESS;
}
