#include "test/rigs/intel/mock/machine.h"

#include "util/numbers.h"

#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define GIB (UINT64_C(1) << 30)

// As the firmware's table numbers them.
enum {
    MEMORY_LPDDR5 = 1,
    MEMORY_HBM2E = 3,
    MEMORY_GDDR6 = 4,
};

static const struct model models[] = {
    {
        .name = "bmg", // Arc B580
        .pci_device = 0xe20b,
        .ip_version = {20, 1, 0},
        .address_bits = 48,
        .ticks_per_second = 19200000,
        .tiles = 1,
        .has_render_engine = true,
        .copy_engines = 1,
        .slices = 5,
        .cores = 20,
        .units_per_core = 8,
        .memory_type = MEMORY_GDDR6,
        .memory_size = 12 * GIB,
    },
    {
        .name = "lnl", // Arc 140V
        .pci_device = 0x64a0,
        .pci_revision = 4,
        .ip_version = {20, 4, 4},
        .address_bits = 48,
        .ticks_per_second = 19200000,
        .tiles = 1,
        .has_render_engine = true,
        .copy_engines = 1,
        .slices = 2,
        .cores = 8,
        .units_per_core = 8,
        .memory_type = MEMORY_LPDDR5,
    },
    {
        .name = "dg2", // Arc A770
        .pci_device = 0x56a0,
        .pci_revision = 8,
        .address_bits = 48,
        .ticks_per_second = 19200000,
        .tiles = 1,
        .has_render_engine = true,
        .copy_engines = 1,
        .slices = 8,
        .cores = 32,
        .units_per_core = 16,
        .memory_type = MEMORY_GDDR6,
        .memory_size = 16 * GIB,
    },
    {
        .name = "pvc", // Data Center GPU Max 1100
        .pci_device = 0x0bda,
        .pci_revision = 0x2f,
        .address_bits = 57,
        .ticks_per_second = 12500000,
        .tiles = 1,
        .copy_engines = 9,
        .slices = 4,
        .cores = 56,
        .units_per_core = 8,
        .memory_type = MEMORY_HBM2E,
        .memory_size = 48 * GIB,
    },
    {
        .name = "pvc_2tile", // Data Center GPU Max 1550
        .pci_device = 0x0bd5,
        .pci_revision = 0x2f,
        .address_bits = 57,
        .ticks_per_second = 12500000,
        .tiles = 2,
        .copy_engines = 9,
        .slices = 4,
        .cores = 64,
        .units_per_core = 8,
        .memory_type = MEMORY_HBM2E,
        .memory_size = 64 * GIB,
    },
};

static struct machine described;

static unsigned read_number(const char *name, unsigned fallback, unsigned most) {
    const char *text = getenv(name);
    if (!text || !*text) {
        return fallback;
    }
    char *end = NULL;
    unsigned long number = strtoul(text, &end, 10);
    if (end == text || end[strspn(end, " ")] != '\0' || number > most) {
        machine_abort("%s is \"%s\", not a number from 0 to %u", name, text, most);
    }
    return (unsigned)number;
}

static void describe(void) {
    const char *name = getenv("YOKE_RIG");
    for (size_t i = 0; name && i < COUNT_OF(models); i++) {
        if (strcmp(name, models[i].name) == 0) {
            described.model = &models[i];
        }
    }
    if (!described.model) {
        machine_abort("YOKE_RIG names no model of Intel's; test/rigs/on sets it");
    }
    described.cards = read_number("YOKE_RIG_DEVICES", 1, MOST_CARDS);
    described.kernel_microseconds = read_number("YOKE_RIG_KERNEL_MICROSECONDS", 0, 60000000);
    described.log_level = read_number("YOKE_RIG_LOG", 0, 2);
}

const struct machine *machine(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, describe);
    return &described;
}

bool machine_has_wide_timestamps(void) {
    const unsigned xe2 = 20;
    return machine()->model->ip_version[0] >= xe2;
}

uint64_t machine_nanoseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC_RAW, &now);
    return (uint64_t)now.tv_sec * 1000000000U + (uint64_t)now.tv_nsec;
}

uint64_t machine_ticks(uint64_t nanoseconds) {
    return (uint64_t)((__uint128_t)nanoseconds * machine()->model->ticks_per_second / 1000000000U);
}

void machine_pause(unsigned round) {
    const size_t longest_microseconds = 1000;
    usleep((useconds_t)size_min((size_t)round + 1, longest_microseconds));
}

static void print_line(const char *format, va_list arguments) {
    char line[512];
    vsnprintf(line, sizeof line, format, arguments);
    fprintf(stderr, "mock xe: %s\n", line);
}

void machine_log(unsigned level, const char *format, ...) {
    if (machine()->log_level >= level) {
        va_list arguments;
        va_start(arguments, format);
        print_line(format, arguments);
        va_end(arguments);
    }
}

void machine_abort(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    print_line(format, arguments);
    va_end(arguments);
    abort();
}

void *machine_require(void *memory) {
    if (!memory) {
        machine_abort("out of memory");
    }
    return memory;
}
