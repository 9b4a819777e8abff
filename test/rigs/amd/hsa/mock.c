// The mock's start, its settings, and what its parts share.
#include "test/rigs/amd/hsa/mock.h"

#include "util/numbers.h"

#include <signal.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#define MAX_KERNEL_MICROSECONDS 10000000

static const struct model models[] = {
    {"gfx90a", ":sramecc+:xnack-", 0x740f, 0x3f, 64, 104, 4, true},
    {"gfx942", ":sramecc+:xnack-", 0x74a1, 0x4c, 64, 304, 4, false},
    {"gfx1100", "", 0x744c, 0x41, 32, 96, 2, true},
};

struct settings settings;

hsa_status_t refuse_attribute(const char *function, unsigned attribute) {
    fprintf(stderr, "mock HSA: %s has no answer for %#x\n", function, attribute);
    return HSA_STATUS_ERROR_INVALID_ARGUMENT;
}

void fault(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fputs("mock HSA: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    abort();
}

void *allocate_record(size_t size) {
    void *record = calloc(1, size);
    if (record == NULL) {
        fault("out of memory");
    }
    return record;
}

pthread_t start_thread(void *(*run)(void *), void *argument) {
    sigset_t all;
    sigset_t before;
    pthread_t thread;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    if (pthread_create(&thread, NULL, run, argument) != 0) {
        fault("cannot start a thread");
    }
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return thread;
}

hsa_status_t answer_bytes(void *value, const void *bytes, size_t size) {
    memcpy(value, bytes, size);
    return HSA_STATUS_SUCCESS;
}

hsa_status_t answer_bool(void *value, bool answer) {
    return answer_bytes(value, &answer, sizeof answer);
}

hsa_status_t answer_16(void *value, uint16_t answer) {
    return answer_bytes(value, &answer, sizeof answer);
}

hsa_status_t answer_32(void *value, uint32_t answer) {
    return answer_bytes(value, &answer, sizeof answer);
}

hsa_status_t answer_64(void *value, uint64_t answer) {
    return answer_bytes(value, &answer, sizeof answer);
}

static const char *read_text(const char *variable) {
    const char *text = getenv(variable);
    return text != NULL && text[0] != '\0' ? text : NULL;
}

static uint32_t read_number(const char *variable, uint32_t fallback, uint32_t most) {
    const char *text = read_text(variable);
    if (text == NULL) {
        return fallback;
    }
    char *end = NULL;
    unsigned long number = strtoul(text, &end, 10);
    if (*end != '\0' || number > most) {
        fault("%s is \"%s\", not a number from 0 to %u", variable, text, most);
    }
    return (uint32_t)number;
}

static const struct model *read_model(void) {
    const char *name = read_text("YOKE_RIG_GPU");
    for (size_t i = 0; i < COUNT_OF(models); i++) {
        if (name == NULL || strcmp(name, models[i].name) == 0) {
            return &models[i];
        }
    }
    fault("YOKE_RIG_GPU is \"%s\", not gfx90a, gfx942 or gfx1100", name);
}

static void read_settings(void) {
    settings.model = read_model();
    settings.gpu_count = read_number("YOKE_RIG_DEVICES", 1, MAX_GPUS);
    settings.kernel_microseconds =
        read_number("YOKE_RIG_KERNEL_MICROSECONDS", 0, MAX_KERNEL_MICROSECONDS);
    const char *path = read_text("YOKE_RIG_LAUNCH_FILE");
    settings.launch_file = path != NULL ? fopen(path, "ae") : NULL;
    if (path != NULL && settings.launch_file == NULL) {
        fault("cannot open %s", path);
    }
}

hsa_status_t hsa_init(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, read_settings);
    return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_status_string(hsa_status_t status, const char **text) {
    *text = status == HSA_STATUS_SUCCESS ? "success" : "an error of the mock HSA runtime";
    return HSA_STATUS_SUCCESS;
}
