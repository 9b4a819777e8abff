// A false invariant and a misused lock abort in a build with -Dinvariants=true, and only there.
#include "test/unit/harness.h"

#include "util/mutex.h"

#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>

static struct mutex mutex;

// Returns what the child printed.
static const char *check_end(void (*body)(void), bool aborts) {
    int real = capture_begin();
    pid_t child = fork();
    if (child == 0) {
        prctl(PR_SET_DUMPABLE, 0);
        body();
        _exit(0);
    }
    int status = -1;
    waitpid(child, &status, 0);
    const char *printed = capture_end(real);
    assert_int_equal(status, aborts ? SIGABRT : 0);
    return printed;
}

static void break_invariant(void) {
    INVARIANT(getpid() == 0);
}

static void lack_lock(void) {
    ASSERT_LOCKED(&mutex);
}

static void have_lock(void) {
    mutex_lock(&mutex);
    ASSERT_NOT_LOCKED(&mutex);
}

static void lack_lock_after_unlock(void) {
    mutex_lock(&mutex);
    mutex_unlock(&mutex);
    ASSERT_LOCKED(&mutex);
}

static void *take_lock(void *unused) {
    mutex_lock(&mutex);
    return unused;
}

static void leave_lock_to_another_thread(void) {
    pthread_t thread;
    pthread_create(&thread, NULL, take_lock, NULL);
    pthread_join(thread, NULL);
    ASSERT_LOCKED(&mutex);
}

static void keep_the_rules(void) {
    INVARIANT(getpid() != 0);
    ASSERT_NOT_LOCKED(&mutex);
    if (mutex_try_lock(&mutex)) {
        pthread_cond_t condition = PTHREAD_COND_INITIALIZER;
        mutex_wait_until(&mutex, &condition, &(struct timespec){0});
    }
    ASSERT_LOCKED(&mutex);
    mutex_unlock(&mutex);
}

UNIT_TEST(a_false_invariant_is_named) {
    const char *printed = check_end(break_invariant, HAS_INVARIANTS);
    assert_int_equal(strstr(printed, "getpid() == 0") != NULL, HAS_INVARIANTS);
}

UNIT_TEST(a_lock_must_be_where_it_is_said_to_be) {
    check_end(lack_lock, HAS_INVARIANTS);
    check_end(have_lock, HAS_INVARIANTS);
    check_end(lack_lock_after_unlock, HAS_INVARIANTS);
    check_end(leave_lock_to_another_thread, HAS_INVARIANTS);
}

UNIT_TEST(right_use_goes_on) {
    check_end(keep_the_rules, false);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_false_invariant_is_named),
        cmocka_unit_test(a_lock_must_be_where_it_is_said_to_be),
        cmocka_unit_test(right_use_goes_on),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
