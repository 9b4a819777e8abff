#include "test/unit/harness.h"

#include "util/kernel_cache.h"
#include "util/process.h"

#include <fcntl.h>
#include <glob.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>

// Each test runs in an empty folder of its own, which holds the cache.
#define FOLDER "cache/deep/kernels-v1"

static char scratch[32];

static int enter_scratch(void **state __attribute__((unused))) {
    snprintf(scratch, sizeof scratch, "cache-test-XXXXXX");
    setenv("YOKE_KERNEL_CACHE_DIR", "cache/deep", 1);
    unsetenv("YOKE_KERNEL_CACHE");
    unsetenv("YOKE_KERNEL_CACHE_SIZE");
    return !mkdtemp(scratch) || chdir(scratch) != 0;
}

static int leave_scratch(void **state __attribute__((unused))) {
    struct text output = {0};
    int failed = chdir("..") != 0 || process_run((const char *[]){"rm", "-r", scratch, NULL}, NULL,
                                                 &output, &output) != 0;
    text_deinit(&output);
    return failed;
}

static struct text view(const char *string) {
    return (struct text){.data = (char *)string, .size = strlen(string)};
}

static void store(const char *key, const char *value) {
    struct text texts[] = {view(key), view(value)};
    kernel_cache_store(&texts[0], &texts[1]);
}

// Valid until the next call.
static const char *load(const char *key) {
    static char loaded[64];
    struct text key_text = view(key);
    struct text value = {0};
    bool hit = kernel_cache_load(&key_text, &value);
    snprintf(loaded, sizeof loaded, "%s", hit ? text_string(&value) : "miss");
    text_deinit(&value);
    return loaded;
}

static const char *only_entry(void) {
    static char path[128];
    glob_t found;
    assert_int_equal(glob(FOLDER "/*", 0, NULL, &found), 0);
    assert_int_equal(found.gl_pathc, 1);
    snprintf(path, sizeof path, "%s", found.gl_pathv[0]);
    globfree(&found);
    return path;
}

UNIT_TEST(keeps_values_in_a_private_folder) {
    assert_string_equal(load("key"), "miss");
    store("key", "old");
    store("key", "new");
    store("", "");
    assert_string_equal(load("key"), "new");
    assert_string_equal(load(""), "");
    struct stat status;
    assert_int_equal(stat(FOLDER, &status), 0);
    assert_int_equal(status.st_mode & 0777, 0700);
    setenv("YOKE_KERNEL_CACHE", "off", 1);
    assert_string_equal(load("key"), "miss");
}

UNIT_TEST(any_damage_is_a_miss) {
    store("key", "value");
    struct text entry = {0};
    assert_true(file_read_path(only_entry(), &entry));
    int file = open(only_entry(), O_WRONLY);
    for (size_t i = 0; i < entry.size; i++) {
        assert_int_equal(pwrite(file, &(char){(char)(entry.data[i] ^ 1)}, 1, (off_t)i), 1);
        assert_string_equal(load("key"), "miss");
        assert_int_equal(ftruncate(file, (off_t)i), 0);
        assert_string_equal(load("key"), "miss");
        assert_int_equal(pwrite(file, entry.data, entry.size, 0), entry.size);
        assert_string_equal(load("key"), "value");
    }
    close(file);
    text_deinit(&entry);
}

UNIT_TEST(what_others_can_write_is_refused) {
    store("key", "value");
    assert_int_equal(chmod(only_entry(), 0620), 0);
    assert_string_equal(load("key"), "miss");
    store("key", "value");
    assert_string_equal(load("key"), "value");

    assert_int_equal(chmod(FOLDER, 0707), 0);
    int real = capture_begin();
    const char *loaded = load("key");
    store("other key", "value");
    assert_contains(capture_end(real), "not using " FOLDER);
    assert_string_equal(loaded, "miss");
    only_entry();
}

UNIT_TEST(what_others_own_is_refused) {
    store("key", "value");
    if (chown(only_entry(), geteuid() + 1, (gid_t)-1) != 0) {
        skip();
    }
    assert_string_equal(load("key"), "miss");
    store("key", "value");
    assert_int_equal(chown(FOLDER, geteuid() + 1, (gid_t)-1), 0);
    assert_string_equal(load("key"), "miss");
}

UNIT_TEST(a_failed_write_keeps_the_old_entry_and_leaves_nothing) {
    store("key", "old");
    struct rlimit usual;
    getrlimit(RLIMIT_FSIZE, &usual);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){36, usual.rlim_max});
    store("key", "a value that does not fit");
    setrlimit(RLIMIT_FSIZE, &usual);
    assert_string_equal(load("key"), "old");
    only_entry();
}

UNIT_TEST(the_home_folder_may_be_unusable) {
    unsetenv("YOKE_KERNEL_CACHE_DIR");
    unsetenv("XDG_CACHE_HOME");
    char *here = getcwd(NULL, 0);
    setenv("HOME", here, 1);
    free(here);
    store("key", "value");
    assert_int_equal(access(".cache/yoke/kernels-v1", F_OK), 0);
    setenv("HOME", "/dev/null", 1);
    store("key", "value");
    assert_string_equal(load("key"), "miss");
    unsetenv("HOME");
    store("key", "value");
    assert_string_equal(load("key"), "miss");
}

UNIT_TEST(processes_never_see_part_of_an_entry) {
    enum {
        PROCESSES = 8
    };
    static const char *const values[] = {"short", "a good deal longer than that"};
    for (int i = 0; i < PROCESSES; i++) {
        if (fork() == 0) {
            for (int round = 0; round < 50; round++) {
                store("key", values[i % 2]);
                const char *loaded = load("key");
                if (strcmp(loaded, values[0]) != 0 && strcmp(loaded, values[1]) != 0) {
                    _exit(1);
                }
            }
            _exit(0);
        }
    }
    for (int i = 0; i < PROCESSES; i++) {
        int status = -1;
        wait(&status);
        assert_int_equal(status, 0);
    }
    only_entry();
}

static void let_a_day_pass(void) {
    glob_t found;
    assert_int_equal(glob(FOLDER "/*", 0, NULL, &found), 0);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        struct stat status;
        assert_int_equal(stat(found.gl_pathv[i], &status), 0);
        status.st_mtim.tv_sec -= 86400;
        const struct timespec times[] = {status.st_mtim, status.st_mtim};
        assert_int_equal(utimensat(AT_FDCWD, found.gl_pathv[i], times, 0), 0);
    }
    globfree(&found);
}

UNIT_TEST(what_was_used_longest_ago_leaves) {
    // Room for three entries, each a header of 32 bytes, a key and a value.
    setenv("YOKE_KERNEL_CACHE_SIZE", "102", 1);
    store("a", "1");
    assert_int_equal(close(creat(FOLDER "/draft-0123456789abcdef", 0600)), 0);
    assert_int_equal(close(creat(FOLDER "/notes", 0600)), 0);
    let_a_day_pass();
    store("b", "2");
    let_a_day_pass();
    store("c", "3");
    let_a_day_pass();
    assert_string_equal(load("a"), "1");
    store("d", "4");
    static const char too_large[] =
        "a value that would not fit if it had all of the cache to itself, and so evicts nothing";
    store("e", too_large);
    assert_string_equal(load("a"), "1");
    assert_string_equal(load("b"), "miss");
    assert_string_equal(load("c"), "3");
    assert_string_equal(load("d"), "4");
    assert_string_equal(load("e"), "miss");
    assert_int_equal(access(FOLDER "/draft-0123456789abcdef", F_OK), -1);
    assert_int_equal(access(FOLDER "/notes", F_OK), 0);
}

#define IN_SCRATCH(test) cmocka_unit_test_setup_teardown(test, enter_scratch, leave_scratch)

int main(void) {
    const struct CMUnitTest tests[] = {
        IN_SCRATCH(keeps_values_in_a_private_folder),
        IN_SCRATCH(any_damage_is_a_miss),
        IN_SCRATCH(what_others_can_write_is_refused),
        IN_SCRATCH(what_others_own_is_refused),
        IN_SCRATCH(a_failed_write_keeps_the_old_entry_and_leaves_nothing),
        IN_SCRATCH(the_home_folder_may_be_unusable),
        IN_SCRATCH(processes_never_see_part_of_an_entry),
        IN_SCRATCH(what_was_used_longest_ago_leaves),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
