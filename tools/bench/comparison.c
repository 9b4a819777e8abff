#include "tools/bench/comparison.h"

#include "tools/bench/other_process.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <yoke/extensions.h>

struct plan {
    struct comparison *comparison;
    struct other_process *others; // Null in one process.
    comparison_body *body;
    const void *data;
};

void comparison_read_options(struct comparison *comparison, int count, char **arguments,
                             struct command_option own) {
    comparison->filter = "";
    const struct command_option options[] = {
        {"filter", .text = &comparison->filter},
        {"peer", .text = &comparison->peer.loader},
        {"peer-adapter", .text = &comparison->peer.adapter},
        {"one-process", .flag = &comparison->is_one_process},
        own,
        {0},
    };
    bench_read_options(comparison->command, count, arguments, options, &comparison->common);
    bench_check_peer(comparison->command, &comparison->peer);
}

bool comparison_wants(const struct comparison *comparison, const struct operation *operation) {
    return strcasestr(operation->name, comparison->filter) != NULL;
}

int comparison_refuse_filter(const struct comparison *comparison) {
    command_complain(comparison->command, "no operation has \"%s\" in its name",
                     comparison->filter);
    return command_suggest_help(comparison->command);
}

// Counts the implementation that was just opened into the next place, or destroys it.
static ur_result_t add_opened(struct comparison *comparison, ur_result_t opened) {
    struct implementation **place = &comparison->implementations[comparison->count];
    if (opened == UR_RESULT_SUCCESS) {
        comparison->count++;
    } else if (*place) {
        (*place)->destroy(*place);
        *place = NULL;
    }
    return opened;
}

static ur_result_t open_others(struct comparison *comparison, const struct inventory_device *device,
                               struct text *cubin) {
    struct implementation **places = comparison->implementations;
    ur_result_t baseline = UR_RESULT_SUCCESS;
    if (bench_has_backend(device, "cuda")) {
        baseline = add_opened(comparison, implementation_open_cuda(device->handle, cubin, places));
    } else if (bench_has_backend(device, "native_cpu")) {
        baseline = add_opened(comparison, implementation_open_openmp(places));
    }
    if (baseline != UR_RESULT_SUCCESS) {
        command_complain(comparison->command, "going on with no baseline: %s",
                         error_last()->message);
        text_deinit(cubin);
    }
    const struct bench_peer *peer = &comparison->peer;
    if (peer->loader) {
        TRY(add_opened(comparison,
                       implementation_open_peer(peer->loader, peer->adapter, device->name, cubin,
                                                &places[comparison->count])));
    }
    return UR_RESULT_SUCCESS;
}

static ur_result_t open_all(const struct plan *plan, const struct inventory_device *device,
                            struct text *cubin) {
    struct comparison *comparison = plan->comparison;
    struct implementation **places = comparison->implementations;
    if (plan->others) {
        TRY(other_process_open(plan->others, cubin));
        for (; comparison->count < plan->others->count; comparison->count++) {
            places[comparison->count] = &plan->others->implementations[comparison->count];
        }
    } else {
        TRY(open_others(comparison, device, cubin));
    }
    return add_opened(comparison,
                      implementation_open_yoke(device->handle, cubin, &places[comparison->count]));
}

static void close_all(struct comparison *comparison) {
    for (size_t i = 0; i < comparison->count; i++) {
        if (!comparison->implementations[i]->process) {
            comparison->implementations[i]->destroy(comparison->implementations[i]);
        }
    }
    comparison->count = 0;
}

static bool serve(const void *data, const struct inventory_device *device,
                  const char *adapter_path) {
    (void)adapter_path;
    const struct plan *plan = data;
    struct comparison *comparison = plan->comparison;
    SCOPED_TEXT(cubin);
    ur_result_t opened = open_others(comparison, device, &cubin);
    other_process_serve(plan->others, opened, comparison->implementations, comparison->count,
                        &cubin);
    close_all(comparison);
    return true;
}

static void show_progress(const char *text) {
    if (isatty(STDERR_FILENO)) {
        fprintf(stderr, "\033[K%s\r", text);
    }
}

ur_result_t comparison_time(const struct comparison *comparison, struct trial *trials, size_t count,
                            struct timed_case *cases) {
    const char *name = trials->operation->name;
    show_progress(name);
    ur_result_t result = UR_RESULT_SUCCESS;
    size_t prepared = 0;
    for (; prepared < count && result == UR_RESULT_SUCCESS; prepared++) {
        struct trial *trial = &trials[prepared];
        bool is_here = !trial->implementation->process;
        cases[prepared] = (struct timed_case){
            .take_turn = is_here ? trial_take_turn : other_process_take_turn, .state = trial};
        result = (is_here ? trial_prepare : other_process_prepare)(trial);
    }
    if (result == UR_RESULT_SUCCESS) {
        result = rounds_run(cases, count, comparison->common.rounds);
    }
    show_progress("");
    if (result != UR_RESULT_SUCCESS) {
        command_complain(comparison->command, "%s: %s", name, error_last()->message);
    }
    for (size_t i = 0; i < prepared; i++) {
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

static void describe(const struct comparison *comparison, const struct inventory_device *device,
                     struct table *table) {
    char line[sizeof comparison->implementations[0]->library +
              sizeof comparison->implementations[0]->device + 8];
    bench_note_device(table, device);
    for (size_t i = 0; i < comparison->count; i++) {
        const struct implementation *implementation = comparison->implementations[i];
        bool is_elsewhere =
            implementation->device[0] && strcmp(implementation->device, device->name) != 0;
        snprintf(line, sizeof line, "%s%s%s", implementation->library, is_elsewhere ? ", on " : "",
                 is_elsewhere ? implementation->device : "");
        table_add_note(table, implementation->name, line);
    }
    snprintf(line, sizeof line, "medians of %zu rounds in turns; Yoke is %s",
             comparison->common.rounds,
             has_neighbours(device->handle) ? "beside another user of the driver" : "alone");
    table_add_note(table, "method", line);
}

static bool measure(const void *data, const struct inventory_device *device,
                    const char *adapter_path) {
    (void)adapter_path; // Each implementation gives its own.
    const struct plan *plan = data;
    struct comparison *comparison = plan->comparison;
    SCOPED_TEXT(cubin);
    struct table table = {0};
    ur_result_t opened = open_all(plan, device, &cubin);
    bool succeeded = false;
    if (opened == UR_RESULT_SUCCESS) {
        describe(comparison, device, &table);
        succeeded = plan->body(comparison, plan->data, &table);
    }
    succeeded &= bench_report(comparison->command, &comparison->common, opened, &table);
    table_deinit(&table);
    close_all(comparison);
    return succeeded;
}

int comparison_run(struct comparison *comparison, comparison_body *body, const void *data) {
    const struct command *command = comparison->command;
    struct plan plan = {.comparison = comparison, .body = body, .data = data};
    if (comparison->is_one_process) {
        return bench_on_device(command, &comparison->common, measure, &plan);
    }
    static struct other_process others;
    plan.others = &others;
    if (other_process_fork(&others) != UR_RESULT_SUCCESS) {
        command_complain(command, "%s", error_last()->message);
        return EXIT_FAILURE;
    }
    if (others.id == 0) {
        return bench_on_device(command, &comparison->common, serve, &plan);
    }
    int status = bench_on_device(command, &comparison->common, measure, &plan);
    other_process_stop(&others);
    return status;
}
