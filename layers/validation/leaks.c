#include "layers/validation/leaks.h"

#include "layers/validation/allocations.h"
#include "layers/validation/bindless.h"
#include "layers/validation/report.h"
#include "layers/validation/usm.h"

#include <stdlib.h>
#include <string.h>

// Objects of one type from one site.
struct leak {
    const char *type;
    const struct site *made;
    size_t count;
    size_t bytes;
};

struct leaks {
    struct ARRAY_OF(struct leak) groups;
    size_t count;
};

static void add(struct leaks *leaks, const char *type, const struct site *made, size_t bytes) {
    leaks->count++;
    ARRAY_FOR_EACH(group, &leaks->groups) {
        if (group->made == made && strcmp(group->type, type) == 0) {
            group->count++;
            group->bytes += bytes;
            return;
        }
    }
    ARRAY_PUSH(&leaks->groups, (struct leak){type, made, 1, bytes});
}

static void add_object(struct object *object, void *leaks) {
    // libsycl never releases the reference that a sub-device starts with.
    if (object->references <= object->kept_references ||
        (object->type == HANDLE_DEVICE && validation.has_sycl_client)) {
        return;
    }
    if (object->type == HANDLE_MEM) {
        add(leaks, object->memory.is_image ? "image" : "buffer", object->made, object->memory.size);
    } else {
        add(leaks, handle_type_name(object->type), object->made, 0);
    }
}

static void add_allocation(const struct allocation *allocation, void *leaks) {
    if (!allocation->is_kept) {
        add(leaks, usm_kind_of(allocation), allocation->made, allocation->range.size);
    }
}

static void add_bindless(const char *type, const struct site *made, void *leaks) {
    add(leaks, type, made, 0);
}

static int compare_largest_first(const void *first, const void *second) {
    const struct leak *a = first;
    const struct leak *b = second;
    if (a->bytes != b->bytes) {
        return a->bytes > b->bytes ? -1 : 1;
    }
    if (a->count != b->count) {
        return a->count > b->count ? -1 : 1;
    }
    return strcmp(a->type, b->type);
}

void leaks_report(bool is_exit) {
    struct leaks leaks = {0};
    objects_visit(add_object, &leaks);
    allocations_visit_leaks(add_allocation, &leaks);
    bindless_visit_leaks(add_bindless, &leaks);
    if (leaks.count == 0) {
        return;
    }
    if (leaks.groups.count > 0) {
        qsort(leaks.groups.items, leaks.groups.count, sizeof(struct leak), compare_largest_first);
    }
    struct text text = {0};
    text_format(&text, "%zu leak%s at %s", leaks.count, leaks.count == 1 ? "" : "s",
                is_exit ? "exit" : "urLoaderTearDown");
    ARRAY_FOR_EACH(group, &leaks.groups) {
        text_format(&text, "\n    %zu x %s", group->count, group->type);
        if (group->bytes > 0) {
            text_format(&text, ", %zu bytes%s", group->bytes, group->count > 1 ? " in all" : "");
        }
        if (group->made) {
            text_format(&text, ", made by %s in ", site_call(group->made));
            site_describe(&text, group->made);
        }
    }
    text.failed |= leaks.groups.failed;
    // A SYCL program has no say in the teardown, which also follows an exit() among live objects.
    report_text(&text, is_exit || validation.has_sycl_client
                           ? "the program means to keep these until it exits"
                           : NULL);
    text_deinit(&text);
    ARRAY_DEINIT(&leaks.groups);
}
