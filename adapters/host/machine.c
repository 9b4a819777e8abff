#include "adapters/host/machine.h"

#include "util/file.h"
#include "util/host_memory.h"
#include "util/numbers.h"
#include "util/settings.h"

#include <ctype.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    MOST_CORES = 8192
};

// The first number after `label`. Words such as "max" and "-1", which mean no limit, are none.
static bool read_labelled(const char *path, const char *label, uint64_t *number) {
    SCOPED_TEXT(contents);
    const char *start =
        file_read_path(path, &contents) ? strstr(text_string(&contents), label) : NULL;
    if (start) {
        start += strlen(label);
        start += strspn(start, " ");
    }
    bool found = start && isdigit((unsigned char)*start);
    if (found) {
        *number = strtoull(start, NULL, 10);
    }
    return found;
}

bool machine_read_number(const char *path, uint64_t *number) {
    return read_labelled(path, "", number);
}

static bool read_in(const char *folder, const char *file, const char *label, uint64_t *number) {
    char path[PATH_MAX + NAME_MAX];
    snprintf(path, sizeof(path), "%s/%s", folder, file);
    return read_labelled(path, label, number);
}

struct limits {
    uint64_t cores;
    uint64_t memory;
    uint64_t free_memory;
};

// The first name of each pair is that of version 2, and the second that of version 1.
static void apply_control_group(const char *folder, struct limits *limits) {
    uint64_t quota;
    uint64_t period;
    if ((read_in(folder, "cpu.max", "", &quota) ||
         read_in(folder, "cpu.cfs_quota_us", "", &quota)) &&
        (read_in(folder, "cpu.max", " ", &period) ||
         read_in(folder, "cpu.cfs_period_us", "", &period)) &&
        period > 0) {
        limits->cores = size_min(limits->cores, divide_up(quota, period));
    }
    uint64_t limit;
    if (!read_in(folder, "memory.max", "", &limit) &&
        !read_in(folder, "memory.limit_in_bytes", "", &limit)) {
        return;
    }
    limits->memory = size_min(limits->memory, limit);
    // The rest of the group's usage is mostly file pages, which give way.
    uint64_t used;
    if (read_in(folder, "memory.stat", "anon ", &used) ||
        read_in(folder, "memory.stat", "total_rss ", &used)) {
        limits->free_memory = size_min(limits->free_memory, limit - size_min(limit, used));
    }
}

// `line` is "number:controllers:path". The limits of every ancestor hold too.
static void apply_hierarchy(char *line, struct limits *limits) {
    strsep(&line, ":");
    const char *controllers = strsep(&line, ":");
    if (!line || (*controllers && !strstr(controllers, "cpu") && !strstr(controllers, "memory"))) {
        return;
    }
    char folder[PATH_MAX];
    snprintf(folder, sizeof(folder), "/sys/fs/cgroup/%s%s", controllers, line);
    char *groups = folder + strlen("/sys/fs/cgroup/");
    for (char *slash = strchr(groups, '\0'); slash; slash = strrchr(groups, '/')) {
        *slash = '\0';
        apply_control_group(folder, limits);
    }
}

static struct limits read_limits(void) {
    uint64_t page = (uint64_t)sysconf(_SC_PAGESIZE);
    struct limits limits = {
        .cores = MOST_CORES,
        .memory = host_memory_size(),
        .free_memory = (uint64_t)sysconf(_SC_AVPHYS_PAGES) * page,
    };
    uint64_t available;
    if (read_labelled("/proc/meminfo", "MemAvailable:", &available)) {
        limits.free_memory = available << 10;
    }
    SCOPED_TEXT(groups);
    if (file_read_path("/proc/self/cgroup", &groups)) {
        for (char *rest = groups.data; rest;) {
            apply_hierarchy(strsep(&rest, "\n"), &limits);
        }
    }
    return limits;
}

static struct machine measured;

static void measure(void) {
    struct limits limits = read_limits();
    measured.memory = limits.memory;
    sched_getaffinity(getpid(), sizeof(measured.affinity), measured.affinity);
    size_t allowed = (size_t)CPU_COUNT_S(sizeof(measured.affinity), measured.affinity);
    size_t chosen = size_min(setting_number(SETTING_YOKE_HOST_THREADS), MOST_CORES);
    measured.cores = chosen > 0 ? chosen : size_max(size_min(allowed, limits.cores), 1);
}

const struct machine *machine(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, measure);
    return &measured;
}

uint64_t machine_free_memory(void) {
    return size_min(read_limits().free_memory, machine()->memory);
}
