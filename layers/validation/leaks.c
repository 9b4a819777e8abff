#include "layers/validation/leaks.h"

#include "layers/validation/allocations.h"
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
    ARRAY_FOR_EACH(group, &leaks->groups) {
        if (group->made == made && strcmp(group->type, type) == 0) {
            leaks->count++;
            group->count++;
            group->bytes += bytes;
            return;
        }
    }
    // libyoke keeps its adapters and its open places, with their memory, for exit handlers to use.
    if (!made || !site_is_in_libyoke(made)) {
        leaks->count++;
        ARRAY_PUSH(&leaks->groups, (struct leak){type, made, 1, bytes});
    }
}

static void add_object(struct object *object, void *leaks) {
    // libsycl never releases the reference that a sub-device starts with.
    if (object->references == 0 || (object->type == HANDLE_DEVICE && sites_client_is_sycl())) {
        return;
    }
    if (object->type == HANDLE_MEM) {
        add(leaks, object->memory.is_image ? "image" : "buffer", object->made, object->memory.size);
    } else {
        add(leaks, handle_type_name(object->type), object->made, 0);
    }
}

static void add_allocation(const struct allocation *allocation, void *leaks) {
    add(leaks, usm_type_text(allocation->type), allocation->made, allocation->range.size);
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

void leaks_report(const char *moment) {
    struct leaks leaks = {0};
    objects_visit(add_object, &leaks);
    allocations_visit_leaks(add_allocation, &leaks);
    if (leaks.count == 0) {
        return;
    }
    if (leaks.groups.count > 0) {
        qsort(leaks.groups.items, leaks.groups.count, sizeof(struct leak), compare_largest_first);
    }
    struct text text = {0};
    text_format(&text, "%zu leak%s at %s", leaks.count, leaks.count == 1 ? "" : "s", moment);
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
    report_text(&text);
    text_deinit(&text);
    ARRAY_DEINIT(&leaks.groups);
}
