#include "layers/validation/bindless.h"

#include "layers/validation/report.h"
#include "util/list.h"
#include "util/mutex.h"

#include <inttypes.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

// It outlives its handle, to say where that ended.
struct record {
    struct bindless_key key;
    struct list link;
    bool is_live;
    const struct site *made;
    const struct site *released;
    uint32_t repeats; // Further live ones with the same key.
};

static const char *const type_names[] = {
    [BINDLESS_MEMORY] = "image memory",
    [BINDLESS_MAPPING] = "mapping of external memory",
    [BINDLESS_SAMPLED_IMAGE] = "sampled image",
    [BINDLESS_UNSAMPLED_IMAGE] = "unsampled image",
};

static struct mutex lock;
static void *tree;
static struct list records = LIST_INITIALIZER(records);

static int compare(const void *a, const void *b) {
    return memcmp(a, b, sizeof(struct bindless_key));
}

static struct record *find(const struct bindless_key *key) {
    void *const *node = tfind(key, &tree, compare);
    return node ? *node : NULL;
}

void bindless_made(const struct call *call, struct bindless_key key) {
    const struct site *made = site_of(call, SITE_THOROUGH);
    SCOPED_LOCK(&lock);
    struct record *record = find(&key);
    if (!record) {
        record = calloc(1, sizeof *record);
        if (record) {
            record->key = key;
        }
        if (!record || !tsearch(record, &tree, compare)) {
            free(record);
            return;
        }
        list_append(&records, &record->link);
    }
    uint32_t repeats = key.type == BINDLESS_MAPPING ? record->repeats + record->is_live : 0;
    *record = (struct record){key, record->link, true, made, NULL, repeats};
}

static void forget(struct record *record) {
    tdelete(record, &tree, compare);
    list_remove(&record->link);
    free(record);
}

void bindless_lent(struct bindless_key key) {
    SCOPED_LOCK(&lock);
    struct record *record = find(&key);
    if (record && !record->is_live) {
        forget(record);
    }
}

ur_result_t bindless_release(const struct call *call, const char *name, struct bindless_key key) {
    const struct site *released = site_of(call, SITE_QUICK);
    struct history history = {.name = name};
    {
        SCOPED_LOCK(&lock);
        struct record *record = find(&key);
        if (record && record->is_live) {
            record->is_live = record->repeats > 0;
            record->repeats -= record->is_live;
            record->released = released;
            return UR_RESULT_SUCCESS;
        }
        if (!record) {
            return UR_RESULT_SUCCESS;
        }
        if (!validation.checks_lifetimes) {
            // The adapter's refusal must not bring it back.
            forget(record);
            return UR_RESULT_SUCCESS;
        }
        history.made = record->made;
        history.released = record->released;
    }
    ur_result_t code = key.type == BINDLESS_MEMORY ? UR_RESULT_ERROR_INVALID_MEM_OBJECT
                                                   : UR_RESULT_ERROR_INVALID_VALUE;
    return refuse(call, code, &history, "%s, the %s %#" PRIxPTR ", has been released already", name,
                  type_names[key.type], key.value);
}

void bindless_undo_release(struct bindless_key key) {
    SCOPED_LOCK(&lock);
    struct record *record = find(&key);
    if (record) {
        record->is_live = true;
    }
}

void bindless_visit_leaks(void (*visit)(const char *type, const struct site *made, void *data),
                          void *data) {
    SCOPED_LOCK(&lock);
    LIST_FOR_EACH(link, &records) {
        const struct record *record = CONTAINER_OF(link, struct record, link);
        if (record->is_live) {
            visit(type_names[record->key.type], record->made, data);
        }
    }
}

void bindless_clear(void) {
    SCOPED_LOCK(&lock);
    tdestroy(tree, free);
    tree = NULL;
    list_init(&records);
}
