#include "test/unit/harness.h"

#include "util/hash_table.h"

#include <pthread.h>

enum {
    COUNT = 5000,
    THREAD_COUNT = 4,
};

static const void *key_of(size_t index) {
    return (const void *)(index << 21);
}

static void count_entry(struct hash_entry *entry, void *count) {
    (void)entry;
    ++*(size_t *)count;
}

static size_t count_entries(const struct hash_table *table) {
    size_t count = 0;
    hash_table_visit(table, count_entry, &count);
    return count;
}

UNIT_TEST(a_growing_table_keeps_what_was_not_removed) {
    static struct hash_entry entries[COUNT];
    struct hash_table table;
    assert_true(hash_table_init(&table));
    for (size_t i = 0; i < COUNT; i++) {
        entries[i].key = key_of(i);
        hash_table_insert(&table, &entries[i]);
    }
    assert_true((size_t)1 << table.bits >= COUNT);
    for (size_t i = 0; i < COUNT; i += 3) {
        hash_table_remove(&table, &entries[i]);
    }
    for (size_t i = 0; i < COUNT; i++) {
        assert_ptr_equal(hash_table_find(&table, key_of(i)), i % 3 == 0 ? NULL : &entries[i]);
    }
    for (size_t i = 0; i < COUNT; i += 3) {
        entries[i].key = key_of(COUNT + i);
        hash_table_insert(&table, &entries[i]);
    }
    assert_int_equal(count_entries(&table), COUNT);
    for (size_t i = 0; i < COUNT; i++) {
        assert_ptr_equal(hash_table_find(&table, entries[i].key), &entries[i]);
        hash_table_remove(&table, &entries[i]);
    }
    assert_int_equal(count_entries(&table), 0);
    hash_table_deinit(&table);
}

// So small that the threads meet on its links.
static const struct hash_table shared = FIXED_HASH_TABLE(1);

static void *obtain_all(void *records) {
    for (size_t i = 0; i < COUNT; i++) {
        ((void **)records)[i] = hash_table_obtain(&shared, key_of(i), sizeof(struct hash_entry));
    }
    return NULL;
}

UNIT_TEST(threads_that_add_one_key_get_one_record) {
    static void *records[THREAD_COUNT][COUNT];
    pthread_t threads[THREAD_COUNT];
    for (size_t i = 0; i < THREAD_COUNT; i++) {
        assert_int_equal(pthread_create(&threads[i], NULL, obtain_all, (void *)records[i]), 0);
    }
    for (size_t i = 0; i < THREAD_COUNT; i++) {
        pthread_join(threads[i], NULL);
        assert_memory_equal(records[i], records[0], sizeof records[0]);
    }
    assert_int_equal(count_entries(&shared), COUNT);
    struct hash_entry second = {.key = key_of(7)};
    assert_ptr_equal(hash_table_add(&shared, &second), records[0][7]);
    assert_null(hash_table_find(&shared, key_of(COUNT)));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_growing_table_keeps_what_was_not_removed),
        cmocka_unit_test(threads_that_add_one_key_get_one_record),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
