#include "layers/tracing/identity.h"

#include "layers/tracing/state.h"
#include "util/file.h"
#include "util/numbers.h"
#include "util/settings.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

long identity_rank(void) {
    static const enum setting sources[] = {
        SETTING_RANK,
        SETTING_HOROVOD_RANK,
        SETTING_OMPI_COMM_WORLD_RANK,
        SETTING_MV2_COMM_WORLD_RANK,
        SETTING_PMIX_RANK,
        SETTING_PMI_RANK,
        SETTING_FLUX_TASK_RANK,
        SETTING_JSM_NAMESPACE_RANK,
        SETTING_PALS_RANKID,
        SETTING_SLURM_PROCID,
    };
    for (size_t i = 0; i < COUNT_OF(sources); i++) {
        const char *text = setting_text(sources[i]);
        char *end = NULL;
        long rank = strtol(text, &end, 10);
        if (end != text && span_of(end).length == 0 && rank >= 0) {
            return rank;
        }
    }
    return -1;
}

void identity_add_host(struct text *text) {
    char name[HOST_NAME_MAX + 1] = "";
    gethostname(name, sizeof name - 1);
    text_add(text, name);
}

static bool read_process_file(long process, const char *name, struct text *contents) {
    char path[64];
    snprintf(path, sizeof path, "/proc/%ld/%s", process, name);
    return file_read_path(path, contents);
}

// A field of /proc/PID/stat, numbered as in proc(5), or 0.
static long read_status_field(long process, int field) {
    struct text status = {0};
    read_process_file(process, "stat", &status);
    // The second field is the program's name, which may hold anything.
    const char *place = strrchr(text_string(&status), ')');
    for (int passed = 2; place && passed < field; passed++) {
        place = strchr(place + 1, ' ');
    }
    long value = place ? strtol(place, NULL, 10) : 0;
    text_deinit(&status);
    return value;
}

static bool started_with_this_trace(long process) {
    static const char prefix[] = "YOKE_TRACE=";
    const char *own = setting_text(SETTING_YOKE_TRACE);
    struct text variables = {0};
    read_process_file(process, "environ", &variables);
    bool found = false;
    for (size_t at = 0; at < variables.size && !found; at += strlen(variables.data + at) + 1) {
        const char *variable = variables.data + at;
        found = strncmp(variable, prefix, strlen(prefix)) == 0 &&
                strcmp(variable + strlen(prefix), own) == 0;
    }
    text_deinit(&variables);
    return found;
}

void identity_add_run(struct text *text) {
    enum {
        PARENT_FIELD = 4,
        START_TIME_FIELD = 22
    };
    long first = getpid();
    for (long parent = getppid(); parent > 0 && started_with_this_trace(parent);
         parent = read_status_field(parent, PARENT_FIELD)) {
        first = parent;
    }
    text_format(text, "\"%ld@%ld\"", first, read_status_field(first, START_TIME_FIELD));
}

void identity_add_heading(struct text *text, const char *mode) {
    struct text host = {0};
    identity_add_host(&host);
    text_format(text, "# yoke-trace format=%d mode=%s run=", TRACE_FORMAT_VERSION, mode);
    identity_add_run(text);
    text_format(text, " pid=%d", getpid());
    if (identity_rank() >= 0) {
        text_format(text, " rank=%ld", identity_rank());
    }
    text_add(text, " host=");
    text_add_json(text, text_string(&host));
    text_add(text, " program=");
    text_add_json(text, program_invocation_short_name);
    text_add(text, "\n");
    text_deinit(&host);
}

void identity_expand(struct text *path, struct span pattern) {
    for (size_t i = 0; i < pattern.length; i++) {
        bool is_escape = pattern.start[i] == '%' && i + 1 < pattern.length;
        if (is_escape && pattern.start[i + 1] == 'p') {
            text_format(path, "%d", getpid());
            i++;
        } else if (is_escape && pattern.start[i + 1] == 'r') {
            text_format(path, "%ld", identity_rank() < 0 ? 0 : identity_rank());
            i++;
        } else {
            text_append(path, &pattern.start[i], 1);
            i += is_escape && pattern.start[i + 1] == '%';
        }
    }
}

bool identity_names_rank(struct span pattern) {
    for (size_t i = 0; i + 1 < pattern.length; i++) {
        if (pattern.start[i] == '%' && pattern.start[++i] == 'r') {
            return true;
        }
    }
    return false;
}
