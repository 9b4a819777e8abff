// The input is a file in the kernel cache. It is also a value to store, and says how to damage
// that.
#include "test/fuzz/target.h"
#include "util/file.h"
#include "util/kernel_cache.h"

#include <fcntl.h>
#include <glob.h>
#include <unistd.h>

static const struct text key = {.data = "key", .size = 3};
static char folder[] = P_tmpdir "/yoke-fuzz-XXXXXX";
static char *entry_path;

static void remove_cache(void) {
    unlink(entry_path);
    *strrchr(entry_path, '/') = '\0';
    rmdir(entry_path);
    rmdir(folder);
    free(entry_path);
}

int LLVMFuzzerInitialize(int *argument_count, char ***arguments) {
    (void)argument_count, (void)arguments;
    MUST(mkdtemp(folder));
    setenv("YOKE_KERNEL_CACHE", "on", 1);
    setenv("YOKE_KERNEL_CACHE_DIR", folder, 1);
    kernel_cache_store(&key, &key);
    char pattern[sizeof folder + 4];
    snprintf(pattern, sizeof pattern, "%s/*/*", folder);
    glob_t entries;
    MUST(glob(pattern, 0, NULL, &entries) == 0 && entries.gl_pathc == 1);
    entry_path = strdup(entries.gl_pathv[0]);
    globfree(&entries);
    return atexit(remove_cache);
}

static bool are_equal(const struct text *a, const struct text *b) {
    return a->size == b->size && memcmp(text_string(a), text_string(b), a->size) == 0;
}

// Removed first, because file systems flush a file that is truncated or replaced.
static bool load_from(const struct text *entry, struct text *value) {
    unlink(entry_path);
    int file = open(entry_path, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    MUST(file >= 0 && file_write_all(file, entry->data, entry->size) && close(file) == 0);
    text_deinit(value);
    return kernel_cache_load(&key, value);
}

static void store_into(struct text *entry, const struct text *value) {
    unlink(entry_path);
    kernel_cache_store(&key, value);
    text_deinit(entry);
    MUST(file_read_path(entry_path, entry));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    struct text input = {.data = terminated_copy(data, size), .size = size};
    struct text entry = {0};
    struct text value = {0};
    if (load_from(&input, &value)) {
        store_into(&entry, &value);
        MUST(are_equal(&entry, &input));
    }

    store_into(&entry, &input);
    MUST(load_from(&entry, &value) && are_equal(&value, &input));
    if (size >= 2) {
        size_t place = data[0] % entry.size;
        entry.data[place] = (char)(entry.data[place] ^ data[1]);
        entry.size = data[1] == 0 ? place : entry.size;
        MUST(!load_from(&entry, &value) && value.size == 0);
    }
    text_deinit(&value);
    text_deinit(&entry);
    free(input.data);
    return 0;
}
