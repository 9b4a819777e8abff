#include "adapters/host/executor/cpu_info.h"

#include "util/numbers.h"

#include <pthread.h>
#include <stdio.h>
#include <string.h>

enum {
    LONGEST_LINE = 4096
};

bool cpu_info_field(const char *name, char *value, size_t capacity) {
    value[0] = '\0';
    FILE *file = fopen("/proc/cpuinfo", "re");
    if (!file) {
        return false;
    }
    size_t length = strlen(name);
    bool found = false;
    char line[LONGEST_LINE];
    while (!found && fgets(line, sizeof(line), file) && line[0] != '\n') {
        if (strncmp(line, name, length) != 0) {
            continue;
        }
        const char *rest = line + length + strspn(line + length, " \t");
        if (*rest == ':') {
            rest += 1 + strspn(rest + 1, " ");
            snprintf(value, capacity, "%.*s", (int)strcspn(rest, "\n"), rest);
            found = true;
        }
    }
    fclose(file);
    return found;
}

static char signature[2 * LONGEST_LINE];

static void read_signature(void) {
#if defined(__x86_64__)
    static const char *const fields[] = {"vendor_id", "cpu family", "model", "flags"};
#else
    static const char *const fields[] = {"CPU implementer", "CPU part", "Features"};
#endif
    for (size_t i = 0; i < COUNT_OF(fields); i++) {
        size_t used = strlen(signature);
        cpu_info_field(fields[i], signature + used, sizeof(signature) - used - 1);
        signature[strlen(signature)] = ' ';
    }
}

const char *cpu_info_signature(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, read_signature);
    return signature;
}
