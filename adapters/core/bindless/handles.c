#include "adapters/core/bindless/handles.h"

#include <stdlib.h>

static uint32_t table_count(ur_context_handle_t context) {
    return bindless_view_table(context->member_count, false);
}

static void destroy_tables(struct hash_table *tables, uint32_t count) {
    for (uint32_t i = 0; tables && i < count; i++) {
        hash_table_deinit(&tables[i]);
    }
    free(tables);
}

ur_result_t bindless_handles_prepare(ur_context_handle_t context) {
    quick_lock(&context->lock);
    bool is_ready = context->bindless_handles;
    if (!is_ready) {
        uint32_t count = table_count(context);
        struct hash_table *tables = calloc(count, sizeof *tables);
        is_ready = tables;
        for (uint32_t i = 0; is_ready && i < count; i++) {
            is_ready = hash_table_init(&tables[i]);
        }
        if (is_ready) {
            context->bindless_handles = tables;
        } else {
            destroy_tables(tables, count);
        }
    }
    quick_unlock(&context->lock);
    return is_ready ? UR_RESULT_SUCCESS : fail_out_of_memory();
}

void bindless_handle_add(ur_context_handle_t context, uint32_t table,
                         struct bindless_handle *handle, uintptr_t value) {
    handle->entry.key = (const void *)value;
    quick_lock(&context->lock);
    hash_table_insert(&context->bindless_handles[table], &handle->entry);
    quick_unlock(&context->lock);
}

static struct bindless_handle *look_up(ur_context_handle_t context, uint32_t table, uintptr_t value,
                                       bool removes) {
    quick_lock(&context->lock);
    struct hash_table *tables = context->bindless_handles;
    struct hash_entry *entry = tables ? hash_table_find(&tables[table], (const void *)value) : NULL;
    if (entry && removes) {
        hash_table_remove(&tables[table], entry);
    }
    quick_unlock(&context->lock);
    return entry ? CONTAINER_OF(entry, struct bindless_handle, entry) : NULL;
}

struct bindless_handle *bindless_handle_find(ur_context_handle_t context, uint32_t table,
                                             uintptr_t value) {
    return look_up(context, table, value, false);
}

struct bindless_handle *bindless_handle_take(ur_context_handle_t context, uint32_t table,
                                             uintptr_t value) {
    return look_up(context, table, value, true);
}

static void gather(struct hash_entry *entry, void *left) {
    struct retired_item *item = &CONTAINER_OF(entry, struct bindless_handle, entry)->retired;
    if (item->end) {
        list_append(left, &item->link);
    }
}

// Ending one handle may free another's entry, so the tables are read to the end first.
void bindless_handles_destroy(ur_context_handle_t context) {
    struct list left;
    list_init(&left);
    for (uint32_t i = 0; context->bindless_handles && i < table_count(context); i++) {
        hash_table_visit(&context->bindless_handles[i], gather, &left);
    }
    LIST_FOR_EACH(link, &left) {
        struct retired_item *item = CONTAINER_OF(link, struct retired_item, link);
        item->end(context, item);
    }
    destroy_tables(context->bindless_handles, table_count(context));
}
