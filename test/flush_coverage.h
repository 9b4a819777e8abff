// scripts/coverage puts this before every file. gcov writes its counts in exit(), so a process that
// ends in _exit() or exec would otherwise seem to have run nothing.
#ifndef YOKE_TEST_FLUSH_COVERAGE_H
#define YOKE_TEST_FLUSH_COVERAGE_H

// NOLINTBEGIN(bugprone-reserved-identifier)
void __gcov_dump(void);

__attribute__((noreturn)) static inline void flush_and_exit(int status) {
    __gcov_dump();
    __builtin__Exit(status);
}

#define _exit flush_and_exit
#define execv __gcov_execv
#define execve __gcov_execve
#define execvp __gcov_execvp
// NOLINTEND(bugprone-reserved-identifier)

#endif
