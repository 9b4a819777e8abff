// `yoke bench start`. This process starts no driver, so that each of its forks is a new program.
#include "tools/bench/bench.h"
#include "tools/bench/rounds.h"
#include "tools/bench/runtime.h"
#include "util/clock.h"
#include "util/numbers.h"

#include <errno.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    CUBIN_ROOM = 1 << 20
};

// What the children tell, in memory that they share with this process.
struct findings {
    struct inventory_device device;
    char adapter[PATH_MAX];
    size_t cubin_size;
    char cubin[CUBIN_ROOM];

    bool has_ended;
    struct error error;
    double seconds;
    double resident_kib;
};

struct side {
    const char *name;
    const struct bench_options *common;
    struct bench_peer files; // Yoke has no loader here.
    struct findings *findings;
    double resident_kib;
};

static const char *const columns[] = {"by",    "milliseconds", "spread_percent",
                                      "ratio", "resident_mib", "resident_ratio"};

static ur_result_t run_in_child(ur_result_t (*work)(const struct side *side),
                                const struct side *side) {
    struct findings *findings = side->findings;
    findings->has_ended = false;
    fflush(NULL);
    pid_t child = fork();
    if (child < 0) {
        return fail(UR_RESULT_ERROR_OUT_OF_RESOURCES, "cannot start a process: %s",
                    strerror(errno));
    }
    if (child == 0) {
        findings->error = work(side) == UR_RESULT_SUCCESS ? (struct error){0} : *error_last();
        findings->has_ended = true;
        _exit(EXIT_SUCCESS);
    }
    waitpid(child, NULL, 0);
    if (!findings->has_ended) {
        return fail(UR_RESULT_ERROR_UNKNOWN, "%s: the process has crashed", side->name);
    }
    return findings->error.code == UR_RESULT_SUCCESS
               ? UR_RESULT_SUCCESS
               : fail(findings->error.code, "%s: %s", side->name, findings->error.message);
}

static bool note_device(const void *data, const struct inventory_device *device,
                        const char *adapter_path) {
    struct findings *findings = ((const struct side *)data)->findings;
    findings->device = *device;
    // Quoted, as the loader reads a list.
    snprintf(findings->adapter, sizeof findings->adapter, "\"%s\"", adapter_path);
    SCOPED_TEXT(cubin);
    struct implementation *driver = NULL;
    if (bench_has_backend(device, "cuda") &&
        implementation_open_cuda(device->handle, &cubin, &driver) == UR_RESULT_SUCCESS &&
        cubin.size <= CUBIN_ROOM) {
        findings->cubin_size = cubin.size;
        memcpy(findings->cubin, cubin.data, cubin.size);
    }
    if (driver) {
        driver->destroy(driver);
    }
    return true;
}

static ur_result_t find_device(const struct side *side) {
    return bench_on_device(&start_command, side->common, note_device, side) == EXIT_SUCCESS
               ? UR_RESULT_SUCCESS
               : fail(UR_RESULT_ERROR_DEVICE_NOT_FOUND, "nothing was measured");
}

// A program's loader is loaded before `main`, so the clock starts after that.
static ur_result_t run_first_kernel(const struct side *side) {
    struct findings *findings = side->findings;
    static struct runtime runtime;
    TRY(runtime_load(&runtime, side->files.loader));
    uint64_t start = clock_now();
    TRY(runtime_start(&runtime, side->files.adapter, findings->device.name));
    TRY(runtime_build(&runtime,
                      &(struct text){.data = findings->cubin, .size = findings->cubin_size}));
    struct marking marking = {0};
    uint32_t cell = 1;
    TRY(runtime_make_queue(&runtime, UR_QUEUE_FLAG_OUT_OF_ORDER_EXEC_MODE_ENABLE, &marking.queue));
    TRY(runtime_make_kernel(&runtime, "mark", &marking.kernel));
    TRY(CALL(&runtime, urUSMDeviceAlloc, runtime.context, runtime.device, NULL, NULL, sizeof cell,
             (void **)&marking.cells));
    TRY(CALL(&runtime, urEnqueueUSMMemcpy, marking.queue, true, marking.cells, &cell, sizeof cell,
             0, NULL, NULL));
    TRY(runtime_mark(&runtime, marking));
    TRY(CALL(&runtime, urQueueFinish, marking.queue));
    findings->seconds = (double)(clock_now() - start) * 1e-9;
    TRY(bench_resident_kib(&findings->resident_kib));
    TRY(CALL(&runtime, urEnqueueUSMMemcpy, marking.queue, true, &cell, marking.cells, sizeof cell,
             0, NULL, NULL));
    return cell == 2 ? UR_RESULT_SUCCESS
                     : fail(UR_RESULT_ERROR_UNKNOWN, "wrong result: the kernel did not run once");
}

static ur_result_t take_turn(void *state, double *seconds) {
    struct side *side = state;
    TRY(run_in_child(run_first_kernel, side));
    *seconds = side->findings->seconds;
    side->resident_kib = side->findings->resident_kib;
    return UR_RESULT_SUCCESS;
}

static ur_result_t measure(const struct bench_options *common, const struct bench_peer *peer,
                           struct findings *findings, struct table *table) {
    struct side sides[] = {{"peer", common, *peer, findings, NAN},
                           {"yoke", common, {.adapter = findings->adapter}, findings, NAN}};
    struct timed_case cases[] = {{.take_turn = take_turn, .state = &sides[0]},
                                 {.take_turn = take_turn, .state = &sides[1]}};
    size_t first = peer->loader ? 0 : 1;
    TRY(run_in_child(find_device, &sides[1]));
    TRY(rounds_run(cases + first, COUNT_OF(cases) - first, common->rounds));
    bench_note_device(table, &findings->device);
    for (size_t i = first; i < COUNT_OF(cases); i++) {
        table_add_text(table, sides[i].name);
        table_add_number(table, cases[i].median * 1e3, 2);
        table_add_number(table, cases[i].spread * 100, 1);
        table_add_number(table, peer->loader ? cases[i].ratio : NAN, 3);
        table_add_number(table, sides[i].resident_kib / 1024, 1);
        table_add_number(table, sides[i].resident_kib / sides[0].resident_kib, 3);
    }
    return UR_RESULT_SUCCESS;
}

static int run_start(int count, char **arguments) {
    struct bench_options common = {.rounds = 11};
    struct bench_peer peer = {0};
    const struct command_option options[] = {
        {"peer", .text = &peer.loader}, {"peer-adapter", .text = &peer.adapter}, {0}};
    bench_read_options(&start_command, count, arguments, options, &common);
    bench_check_peer(&start_command, &peer);
    struct findings *findings =
        mmap(NULL, sizeof *findings, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    struct table table = {.columns = columns, .column_count = COUNT_OF(columns)};
    ur_result_t result =
        findings == MAP_FAILED ? fail_out_of_memory() : measure(&common, &peer, findings, &table);
    bool succeeded = bench_report(&start_command, &common, result, &table);
    table_deinit(&table);
    return succeeded ? EXIT_SUCCESS : EXIT_FAILURE;
}

const struct command start_command = {
    .name = "bench start",
    .help = "Usage: yoke bench start [OPTIONS...]\n"
            "\n"
            "Times a new process from the loader's start to the end of its first kernel, and\n"
            "gives its resident memory then. Each side loads one adapter, and they take turns.\n"
            "\n"
            "Options:\n"
            "  --device SELECTOR     The device, as for 'yoke run'. The default is the first GPU.\n"
            "  --peer FILE           Compare with this other Unified Runtime loader,\n"
            "  --peer-adapter FILE   with this adapter.\n"
            "  --rounds NUMBER       How many turns each gets (default 11).\n"
            "  --csv FILE            Also write the table to FILE.\n"
            "  --json                Print JSON.\n"
            "  -h, --help            Print this help.\n"
            "\n"
            "Examples:\n"
            "  yoke bench start --device host\n"
            "\n"
            "The status is 1 when something fails or gives a wrong result, and 2 for bad usage.\n",
    .run = run_start,
};
