// `yoke bench kernels`.
#include "tools/bench/bench.h"
#include "tools/bench/kernels_other_process.h"
#include "tools/bench/rounds.h"
#include "tools/inventory.h"
#include "tools/selection.h"
#include "util/clock.h"
#include "util/numbers.h"
#include "util/span.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define MAX_SIZE ((size_t)1 << 31)
#define MAX_REPETITIONS 1000000
#define MAX_BLOCK 1024
#define TURN_SECONDS 0.02
// The order of a sum, and fused multiplication, differ between variants.
#define CHECKSUM_TOLERANCE 1e-9
// Lets the threads of the variant before stop spinning.
#define PAUSE_MICROSECONDS 15000

struct plan {
    struct bench_options common;
    bool is_wanted[KERNEL_COUNT];
    size_t size;
    size_t repetitions; // 0 for as many as fill a turn.
    size_t block;
    const char *cub;
};

// Variants that take turns on the same arrays. Where there are two, the first is the baseline.
struct bench_device {
    const char *device;
    yoke_place_t *place; // Null for the sequential variant.
    struct variant variants[2];
    size_t count;
};

struct trial {
    struct variant *variant;
    struct problem *problem;
    size_t repetitions;
    bool has_rival;
    bool pauses;
    double checksum;
};

static const char *const columns[] = {"kernel", "device",        "variant",      "size",
                                      "reps",   "block",         "microseconds", "spread_percent",
                                      "ratio",  "gb_per_second", "checksum",     "check"};

static ur_result_t time_runs(const struct trial *trial, size_t repetitions, double *seconds) {
    return variant_time(trial->variant, trial->problem, repetitions, seconds);
}

// The first runs wake a CPU's threads, or take a GPU over from the other process.
static ur_result_t take_turn(void *state, double *seconds) {
    const struct trial *trial = state;
    if (trial->pauses) {
        usleep(PAUSE_MICROSECONDS);
    }
    if (trial->has_rival) {
        TRY(time_runs(trial, divide_up(trial->repetitions, 2), seconds));
    }
    return time_runs(trial, trial->repetitions, seconds);
}

static ur_result_t count_repetitions(const struct trial *trial, size_t *repetitions) {
    double seconds;
    *repetitions = 1;
    // Threads that have slept take a while to reach their pace.
    uint64_t start = clock_now();
    do {
        TRY(time_runs(trial, *repetitions, &seconds));
        *repetitions = (size_t)fmin(ceil(TURN_SECONDS / seconds), MAX_REPETITIONS);
    } while ((double)(clock_now() - start) * 1e-9 < 4 * TURN_SECONDS);
    return UR_RESULT_SUCCESS;
}

static ur_result_t measure(const struct plan *plan, const struct bench_device *target,
                           struct trial *trials, struct timed_case *cases, size_t count) {
    for (size_t i = 0; i < count; i++) {
        TRY(variant_check(trials[i].variant, trials[i].problem, &trials[i].checksum));
    }
    size_t repetitions = plan->repetitions;
    if (repetitions == 0) {
        TRY(count_repetitions(&trials[0], &repetitions));
    }
    for (size_t i = 0; i < count; i++) {
        trials[i].repetitions = repetitions;
        trials[i].has_rival = count > 1;
        trials[i].pauses = target->place == yoke_host() && count > 1;
        cases[i] = (struct timed_case){.take_turn = take_turn, .state = &trials[i]};
    }
    // The sequential variant is slow, and nobody's baseline.
    return rounds_run(cases, count, target->place ? plan->common.rounds : 1);
}

static bool add_row(struct table *table, const struct bench_device *target,
                    const struct trial *trial, const struct timed_case *timed, double expected) {
    const struct problem *problem = trial->problem;
    const struct kernel_facts *facts = &kernel_facts[problem->kernel];
    double bytes = (double)problem->n * facts->bytes;
    bool matches = fabs(trial->checksum - expected) <= CHECKSUM_TOLERANCE * fabs(expected);
    char checksum[32];
    snprintf(checksum, sizeof checksum, "%.10e", trial->checksum);
    table_add_text(table, facts->name);
    table_add_text(table, target->device);
    table_add_text(table, trial->variant->name);
    table_add_number(table, (double)problem->n, 0);
    table_add_number(table, (double)trial->repetitions, 0);
    table_add_number(table, trial->variant->block > 0 ? (double)trial->variant->block : NAN, 0);
    table_add_number(table, timed->median * 1e6, 3);
    table_add_number(table, target->place ? timed->spread * 100 : NAN, 1);
    table_add_number(table, trial->has_rival ? timed->ratio : NAN, 3);
    table_add_number(table, bytes > 0 ? bytes / timed->median * 1e-9 : NAN, 1);
    table_add_text(table, checksum);
    table_add_text(table, matches ? "ok" : "MISMATCH");
    if (!matches) {
        command_complain(&kernels_command, "%s by %s on %s has the checksum %s, not %.10e",
                         facts->name, trial->variant->name, target->device, checksum, expected);
    }
    return matches;
}

// The sequential variant sets `expected`.
static bool time_kernel(const struct plan *plan, struct bench_device *target, enum kernel kernel,
                        double *expected, struct table *table) {
    struct problem problem;
    bool lacks_baseline = kernel_facts[kernel].is_algorithm && target->variants[0].lacks_algorithms;
    size_t count = target->count - lacks_baseline;
    struct trial trials[] = {{.variant = &target->variants[lacks_baseline], .problem = &problem},
                             {.variant = &target->variants[1], .problem = &problem}};
    struct timed_case cases[COUNT_OF(trials)];
    yoke_enter(target->place ? target->place : yoke_host());
    bool is_measured = problem_init(&problem, kernel, plan->size) == UR_RESULT_SUCCESS &&
                       measure(plan, target, trials, cases, count) == UR_RESULT_SUCCESS;
    if (!is_measured) {
        command_complain(&kernels_command, "%s on %s: %s", kernel_facts[kernel].name,
                         target->device, error_last()->message);
    } else if (!target->place) {
        *expected = trials[0].checksum;
    }
    bool succeeded = is_measured;
    for (size_t i = 0; is_measured && i < count; i++) {
        succeeded &= add_row(table, target, &trials[i], &cases[i], *expected);
    }
    problem_deinit(&problem);
    yoke_leave();
    return succeeded;
}

static ur_result_t open_variants(const struct plan *plan, const char *device,
                                 struct bench_device *target) {
    *target = (struct bench_device){.device = device, .place = yoke_open(device)};
    TRY(library_status(yoke_enter(target->place)));
    bool is_cuda = strncmp(device, "cuda:", strlen("cuda:")) == 0;
    if (is_cuda || target->place == yoke_host()) {
        if ((is_cuda ? baseline_process_open(target->variants, device)
                     : variant_open_openmp(target->variants)) == UR_RESULT_SUCCESS) {
            target->count++;
        } else {
            command_complain(&kernels_command, "%s has no baseline: %s", device,
                             error_last()->message);
        }
    }
    ur_result_t result = variant_open_yoke(&target->variants[target->count++], plan->block);
    yoke_leave();
    return result;
}

struct bench_devices ARRAY_OF(struct bench_device);

// Adds each device that opens. False when some device did not.
static bool open_devices(const struct plan *plan, const struct inventory *inventory,
                         struct bench_devices *opened, struct table *table) {
    bool succeeded = true;
    for (size_t i = 0; i < inventory->adapter_count; i++) {
        ARRAY_FOR_EACH(device, &inventory->adapters[i].devices) {
            struct bench_device target;
            if (!device->selected) {
                continue;
            }
            if (open_variants(plan, device->selector, &target) != UR_RESULT_SUCCESS) {
                command_complain(&kernels_command, "%s: %s", device->selector,
                                 error_last()->message);
                yoke_close(target.place);
                succeeded = false;
                continue;
            }
            char line[1024];
            snprintf(line, sizeof line, "%s, %u compute units, through %s", device->name,
                     yoke_place_info(target.place)->compute_units,
                     inventory->adapters[i].path ? inventory->adapters[i].path : "its adapter");
            table_add_note(table, device->selector, line);
            ARRAY_PUSH(opened, target);
        }
    }
    return succeeded && !opened->failed;
}

static bool time_all(const struct plan *plan, const struct inventory *inventory) {
    struct table table = {.columns = columns, .column_count = COUNT_OF(columns)};
    struct bench_device sequential = {.device = "host", .count = 1};
    SCOPED_ARRAY struct bench_devices opened = {0};
    variant_open_sequential(sequential.variants);
    bool succeeded = open_devices(plan, inventory, &opened, &table);
    for (enum kernel kernel = 0; kernel < KERNEL_COUNT; kernel++) {
        double expected = NAN;
        if (!plan->is_wanted[kernel]) {
            continue;
        }
        if (isatty(STDERR_FILENO)) {
            fprintf(stderr, "\033[K%s\r", kernel_facts[kernel].name);
        }
        if (!time_kernel(plan, &sequential, kernel, &expected, &table)) {
            succeeded = false;
            continue;
        }
        ARRAY_FOR_EACH(target, &opened) {
            succeeded &= time_kernel(plan, target, kernel, &expected, &table);
        }
    }
    fputs(isatty(STDERR_FILENO) ? "\033[K" : "", stderr);
    succeeded &= bench_report(&kernels_command, &plan->common, UR_RESULT_SUCCESS, &table);
    ARRAY_FOR_EACH(target, &opened) {
        yoke_close(target->place);
    }
    table_deinit(&table);
    return succeeded;
}

static bool read_kernels(const char *names, void *data) {
    struct plan *plan = data;
    struct span rest = span_of(names);
    do {
        struct span name = span_take(&rest, ",");
        enum kernel kernel = 0;
        while (kernel < KERNEL_COUNT && !span_is(name, kernel_facts[kernel].name)) {
            kernel++;
        }
        if (kernel == KERNEL_COUNT) {
            command_complain(&kernels_command, "there is no kernel \"%.*s\"", SPAN_FORMAT(name));
            return false;
        }
        plan->is_wanted[kernel] = true;
    } while (rest.length > 0);
    return true;
}

static int run_kernels(int count, char **arguments) {
    struct plan plan = {.size = 1000000, .common.rounds = 11, .block = 256};
    const struct command_option options[] = {
        {"kernel", .read = read_kernels, .data = &plan},
        {"size", .count = &plan.size, .most = MAX_SIZE},
        {"reps", .count = &plan.repetitions, .most = MAX_REPETITIONS},
        {"block", .count = &plan.block, .most = MAX_BLOCK},
        {"cub", .text = &plan.cub},
        {0},
    };
    bench_read_options(&kernels_command, count, arguments, options, &plan.common);
    if (!memchr(plan.is_wanted, true, sizeof plan.is_wanted)) {
        memset(plan.is_wanted, true, sizeof plan.is_wanted);
    }
    if (plan.common.selector && !selection_apply(&kernels_command, plan.common.selector)) {
        return EXIT_FAILURE;
    }
    if (baseline_process_start(plan.block, plan.cub) != UR_RESULT_SUCCESS) {
        command_complain(&kernels_command, "%s", error_last()->message);
        return EXIT_FAILURE;
    }
    struct inventory inventory;
    bool has_device =
        inventory_init(&inventory) == UR_RESULT_SUCCESS && inventory.selected_count > 0;
    if (!has_device) {
        command_complain(&kernels_command, "there is no device; 'yoke info' says why");
    }
    bool succeeded = has_device && time_all(&plan, &inventory);
    baseline_process_stop();
    inventory_deinit(&inventory);
    return succeeded ? EXIT_SUCCESS : EXIT_FAILURE;
}

const struct command kernels_command = {
    .name = "bench kernels",
    .help =
        "Usage: yoke bench kernels [OPTIONS...]\n"
        "\n"
        "Times kernels of the RAJA Performance Suite in sequential C, and with libyoke on each\n"
        "device, in turns with OpenMP on the host and hand-written CUDA on NVIDIA's GPUs. A ratio\n"
        "is to that baseline. The block is the threads in a block, where a variant has blocks.\n"
        "Every checksum must match the sequential one.\n"
        "\n"
        "Kernels: DAXPY, DAXPY_ATOMIC, IF_QUAD, INIT3, INIT_VIEW1D, INIT_VIEW1D_OFFSET, "
        "MULADDSUB,\n"
        "NESTED_INIT, PI_ATOMIC, REDUCE3_INT, TRAP_INT, INDEXLIST, SCAN, SORTPAIRS. Beyond that\n"
        "suite: SCAN_32 and SORTPAIRS_32, on 32-bit integers, and CG, 50 steps of conjugate\n"
        "gradients on a cube.\n"
        "\n"
        "Options:\n"
        "  --device SELECTOR   The devices, as for 'yoke run'. The default is all.\n"
        "  --kernel NAMES      Only these kernels, separated by commas.\n"
        "  --size NUMBER       The elements (default 1e6). Up to 48 bytes each are allocated.\n"
        "  --reps NUMBER       The runs in a turn. The default is as many as take 20 ms.\n"
        "  --rounds NUMBER     How many turns each variant gets (default 11).\n"
        "  --block NUMBER      The threads in a block on a GPU (default 256).\n"
        "  --cub LIBRARY       CUB, as the baseline of INDEXLIST, the scans and the sorts. It is\n"
        "                      built by nvcc from Yoke's tools/bench/kernels_cub.cu.\n"
        "  --csv FILE          Also write the table to FILE.\n"
        "  --json              Print JSON.\n"
        "  -h, --help          Print this help.\n"
        "\n"
        "Examples:\n"
        "  yoke bench kernels --device 'cuda:0;host'\n"
        "  yoke bench kernels --kernel daxpy,trap_int --size 1e8 --block 512 --csv out.csv\n"
        "\n"
        "The status is 1 when something fails or a checksum differs, and 2 for bad usage.\n",
    .run = run_kernels,
};
