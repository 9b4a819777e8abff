// `yoke bench overhead`.
#include "tools/bench/bench.h"
#include "tools/bench/other_process.h"
#include "tools/bench/rounds.h"
#include "tools/inventory.h"
#include "util/numbers.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <yoke/extensions.h>

enum {
    MAX_BULK_MIB = 16384,
};

struct plan {
    struct bench_options common;
    const char *filter;
    const char *peer_loader;
    const char *peer_adapter;
    size_t bulk_mib;
    bool is_one_process;
    struct other_process *others; // Null with is_one_process.
};

// The first that takes part in an operation is its baseline.
struct compared {
    struct implementation *implementations[MAX_IMPLEMENTATIONS];
    size_t count;
};

static const char *const columns[] = {"operation",      "by",    "microseconds",
                                      "spread_percent", "ratio", "gb_per_second"};

// Counts the implementation that was just opened into the next place, or destroys it.
static ur_result_t add_opened(struct compared *compared, ur_result_t opened) {
    struct implementation **place = &compared->implementations[compared->count];
    if (opened == UR_RESULT_SUCCESS) {
        compared->count++;
    } else if (*place) {
        (*place)->destroy(*place);
        *place = NULL;
    }
    return opened;
}

static ur_result_t open_others(const struct plan *plan, const struct inventory_device *device,
                               struct text *cubin, struct compared *compared) {
    struct implementation **places = compared->implementations;
    ur_result_t baseline = UR_RESULT_SUCCESS;
    if (strncmp(device->selector, "cuda:", strlen("cuda:")) == 0) {
        baseline = add_opened(compared, implementation_open_cuda(device->handle, cubin, places));
    } else if (strncmp(device->selector, "native_cpu:", strlen("native_cpu:")) == 0) {
        baseline = add_opened(compared, implementation_open_openmp(places));
    }
    if (baseline != UR_RESULT_SUCCESS) {
        command_complain(&overhead_command, "going on with no baseline: %s", error_last()->message);
        text_deinit(cubin);
    }
    if (plan->peer_loader) {
        TRY(add_opened(compared,
                       implementation_open_peer(plan->peer_loader, plan->peer_adapter, device->name,
                                                cubin, &places[compared->count])));
    }
    return UR_RESULT_SUCCESS;
}

static ur_result_t open_compared(const struct plan *plan, const struct inventory_device *device,
                                 struct text *cubin, struct compared *compared) {
    if (plan->others) {
        TRY(other_process_open(plan->others, cubin));
        for (; compared->count < plan->others->count; compared->count++) {
            compared->implementations[compared->count] =
                &plan->others->implementations[compared->count];
        }
    } else {
        TRY(open_others(plan, device, cubin, compared));
    }
    return add_opened(compared,
                      implementation_open_yoke(device->handle, cubin,
                                               &compared->implementations[compared->count]));
}

static void close_compared(struct compared *compared) {
    for (size_t i = 0; i < compared->count; i++) {
        if (!compared->implementations[i]->process) {
            compared->implementations[i]->destroy(compared->implementations[i]);
        }
    }
}

static bool serve(const void *data, const struct inventory_device *device,
                  const char *adapter_path) {
    (void)adapter_path;
    const struct plan *plan = data;
    struct compared compared = {0};
    SCOPED_TEXT(cubin);
    ur_result_t opened = open_others(plan, device, &cubin, &compared);
    other_process_serve(plan->others, opened, compared.implementations, compared.count, &cubin);
    close_compared(&compared);
    return true;
}

static void add_row(struct table *table, const struct trial *trial, const struct timed_case *timed,
                    bool has_baseline) {
    double bytes = (double)(trial->operation->bytes_moved * trial->size);
    table_add_text(table, trial->operation->name);
    table_add_text(table, trial->implementation->name);
    table_add_number(table, timed->median * 1e6, 3);
    table_add_number(table, timed->spread * 100, 1);
    table_add_number(table, has_baseline ? timed->ratio : NAN, 3);
    table_add_number(table, bytes > 0 ? bytes / timed->median * 1e-9 : NAN, 1);
}

static ur_result_t time_operation(const struct plan *plan, const struct compared *compared,
                                  const struct operation *operation, struct table *table) {
    struct trial trials[MAX_IMPLEMENTATIONS];
    struct timed_case cases[MAX_IMPLEMENTATIONS];
    size_t count = 0;
    ur_result_t result = UR_RESULT_SUCCESS;
    for (size_t i = 0; i < compared->count && result == UR_RESULT_SUCCESS; i++) {
        if (trial_is_possible(operation, compared->implementations[i])) {
            trials[count] = (struct trial){.operation = operation,
                                           .implementation = compared->implementations[i],
                                           .bulk_size = plan->bulk_mib << 20};
            bool is_here = !compared->implementations[i]->process;
            cases[count] = (struct timed_case){.take_turn = is_here ? trial_take_turn
                                                                    : other_process_take_turn,
                                               .state = &trials[count]};
            result = (is_here ? trial_prepare : other_process_prepare)(&trials[count++]);
        }
    }
    if (result == UR_RESULT_SUCCESS) {
        result = rounds_run(cases, count, plan->common.rounds);
    }
    if (result != UR_RESULT_SUCCESS) {
        command_complain(&overhead_command, "%s: %s", operation->name, error_last()->message);
    }
    for (size_t i = 0; i < count; i++) {
        if (result == UR_RESULT_SUCCESS) {
            add_row(table, &trials[i], &cases[i], count > 1);
        }
        (trials[i].implementation->process ? other_process_deinit : trial_deinit)(&trials[i]);
    }
    return result;
}

static bool has_neighbours(ur_device_handle_t device) {
    ur_platform_handle_t platform = NULL;
    ur_adapter_handle_t adapter = NULL;
    ur_bool_t has_some = false;
    urDeviceGetInfo(device, UR_DEVICE_INFO_PLATFORM, sizeof platform, (void *)&platform, NULL);
    urPlatformGetInfo(platform, UR_PLATFORM_INFO_ADAPTER, sizeof adapter, (void *)&adapter, NULL);
    urAdapterGetInfo(adapter, YOKE_ADAPTER_INFO_HAS_NEIGHBOURS, sizeof has_some, &has_some, NULL);
    return has_some;
}

static void describe_compared(const struct plan *plan, const struct inventory_device *device,
                              const struct compared *compared, struct table *table) {
    char line[sizeof compared->implementations[0]->library +
              sizeof compared->implementations[0]->device + 8];
    bench_note_device(table, device);
    for (size_t i = 0; i < compared->count; i++) {
        const struct implementation *implementation = compared->implementations[i];
        bool is_elsewhere =
            implementation->device[0] && strcmp(implementation->device, device->name) != 0;
        snprintf(line, sizeof line, "%s%s%s", implementation->library, is_elsewhere ? ", on " : "",
                 is_elsewhere ? implementation->device : "");
        table_add_note(table, implementation->name, line);
    }
    snprintf(line, sizeof line, "medians of %zu rounds in turns; bulk is %zu MiB; Yoke is %s",
             plan->common.rounds, plan->bulk_mib,
             has_neighbours(device->handle) ? "beside another user of the driver" : "alone");
    table_add_note(table, "method", line);
}

static bool is_wanted(const struct plan *plan, const struct operation *operation) {
    return strcasestr(operation->name, plan->filter) != NULL;
}

static bool time_all(const struct plan *plan, const struct inventory_device *device,
                     const struct compared *compared) {
    struct table table = {.columns = columns, .column_count = COUNT_OF(columns)};
    describe_compared(plan, device, compared, &table);
    bool succeeded = true;
    for (size_t i = 0; i < operation_count; i++) {
        if (is_wanted(plan, &operations[i])) {
            if (isatty(STDERR_FILENO)) {
                fprintf(stderr, "\033[K%s\r", operations[i].name);
            }
            ur_result_t result = time_operation(plan, compared, &operations[i], &table);
            succeeded &=
                result == UR_RESULT_SUCCESS || result == UR_RESULT_ERROR_UNSUPPORTED_FEATURE;
        }
    }
    fputs(isatty(STDERR_FILENO) ? "\033[K" : "", stderr);
    succeeded &= bench_report(&overhead_command, &plan->common, UR_RESULT_SUCCESS, &table);
    table_deinit(&table);
    return succeeded;
}

static bool measure(const void *plan, const struct inventory_device *device,
                    const char *adapter_path) {
    (void)adapter_path; // Each implementation gives its own.
    struct compared compared = {0};
    SCOPED_TEXT(cubin);
    bool succeeded = open_compared(plan, device, &cubin, &compared) == UR_RESULT_SUCCESS;
    if (succeeded) {
        succeeded = time_all(plan, device, &compared);
    } else {
        command_complain(&overhead_command, "%s", error_last()->message);
    }
    close_compared(&compared);
    return succeeded;
}

static bool read_plan(int count, char **arguments, struct plan *plan) {
    const struct command_option options[] = {
        {"filter", .text = &plan->filter},
        {"peer", .text = &plan->peer_loader},
        {"peer-adapter", .text = &plan->peer_adapter},
        {"one-process", .flag = &plan->is_one_process},
        {"bulk", .count = &plan->bulk_mib, .most = MAX_BULK_MIB},
        {0},
    };
    bench_read_options(&overhead_command, count, arguments, options, &plan->common);
    bool matches_any = false;
    for (size_t i = 0; i < operation_count; i++) {
        matches_any |= is_wanted(plan, &operations[i]);
    }
    if (!plan->peer_loader != !plan->peer_adapter) {
        command_complain(&overhead_command, "--peer and --peer-adapter go together");
    } else if (!matches_any) {
        command_complain(&overhead_command, "no operation has \"%s\" in its name", plan->filter);
    } else {
        return true;
    }
    return false;
}

static int run_overhead(int count, char **arguments) {
    struct plan plan = {.filter = "", .common.rounds = 21, .bulk_mib = 256};
    if (!read_plan(count, arguments, &plan)) {
        return command_suggest_help(&overhead_command);
    }
    if (plan.is_one_process) {
        return bench_on_device(&overhead_command, &plan.common, measure, &plan);
    }
    static struct other_process others;
    plan.others = &others;
    if (other_process_fork(&others) != UR_RESULT_SUCCESS) {
        command_complain(&overhead_command, "%s", error_last()->message);
        return EXIT_FAILURE;
    }
    if (others.id == 0) {
        return bench_on_device(&overhead_command, &plan.common, serve, &plan);
    }
    int status = bench_on_device(&overhead_command, &plan.common, measure, &plan);
    other_process_stop(&others);
    return status;
}

const struct command overhead_command = {
    .name = "bench overhead",
    .help =
        "Usage: yoke bench overhead [OPTIONS...]\n"
        "\n"
        "Times launches, allocations, copies, fills and a SAXPY through Yoke, in turns with the "
        "raw\n"
        "driver on CUDA and with OpenMP on the host, and checks every result. A ratio is to the\n"
        "first row of its operation. The spread is between the first and the third quartile.\n"
        "\n"
        "Options:\n"
        "  --device SELECTOR     The device, as for 'yoke run'. The default is the first GPU.\n"
        "  --filter TEXT         Only the operations that have TEXT in their names.\n"
        "  --peer FILE           Also time this other Unified Runtime loader,\n"
        "  --peer-adapter FILE   with this adapter.\n"
        "  --one-process         Run the others in Yoke's process, as its neighbours.\n"
        "  --rounds NUMBER       How many turns each gets (default 21).\n"
        "  --bulk MIB            The size of large copies, fills and arrays (default 256).\n"
        "  --csv FILE            Also write the table to FILE.\n"
        "  --json                Print JSON.\n"
        "  -h, --help            Print this help.\n"
        "\n"
        "Examples:\n"
        "  yoke bench overhead --device cuda:0 --filter launch\n"
        "  yoke bench overhead --device opencl:0 --peer $CMPLR_ROOT/lib/libur_loader.so.0 \\\n"
        "      --peer-adapter $CMPLR_ROOT/lib/libur_adapter_opencl.so.0\n"
        "\n"
        "The status is 1 when something fails or gives a wrong result, and 2 for bad usage.\n",
    .run = run_overhead,
};
