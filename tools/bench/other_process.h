// A second process for the implementations that are not Yoke, which would else be its neighbours
// and slow its frees down. It is a fork, so an operation's address means the same in both. A
// function that fails has recorded why with fail(). For one thread.
#ifndef YOKE_BENCH_OTHER_PROCESS_H
#define YOKE_BENCH_OTHER_PROCESS_H

#include "tools/bench/operations.h"

#include <sys/types.h>

struct other_process {
    pid_t id; // 0 in the other process itself.
    int channel;
    // Copies, whose functions only tell what each implementation can do.
    struct implementation implementations[MAX_IMPLEMENTATIONS];
    size_t count;
};

// Before any driver has started. The child returns only once the parent asks for its
// implementations.
ur_result_t other_process_fork(struct other_process *process);
// In the child: reports the implementations, or the failure to open them, and then runs their
// trials until the parent stops it.
void other_process_serve(const struct other_process *process, ur_result_t opened,
                         struct implementation *const *implementations, size_t count,
                         const struct text *cubin);

// The rest are the parent's.
ur_result_t other_process_open(struct other_process *process, struct text *cubin);
// As the functions of operations.h, for a trial whose implementation is one of those copies.
ur_result_t other_process_prepare(struct trial *trial);
ur_result_t other_process_take_turn(void *trial, double *seconds);
void other_process_deinit(struct trial *trial);
void other_process_stop(struct other_process *process);

#endif
