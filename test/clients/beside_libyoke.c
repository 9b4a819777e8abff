// Uses libyoke and the SYCL library plugin.cpp by turns, in one process.
// Usage: beside_libyoke PLUGIN libyoke|sycl, for the one that starts.
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>
#include <yoke/yoke.h>

static bool use_libyoke(void) {
    const int64_t n = 1000;
    int32_t last = 0;
    int32_t *values = NULL;
    if (yoke_enter(yoke_open(NULL)) || !(values = yoke_calloc(YOKE_DEVICE, n, sizeof *values)) ||
        yoke_for_each((i, n), (values), values[i] = 2 * i) ||
        yoke_copy(&last, &values[n - 1], sizeof last) || yoke_free(values)) {
        printf("libyoke: %s\n", yoke_error());
        return false;
    }
    printf("libyoke gives %d\n", last);
    return true;
}

static bool use_sycl(const char *path) {
    void *plugin = dlopen(path, RTLD_NOW);
    int (*find_answer)(void) = plugin ? (int (*)(void))dlsym(plugin, "find_answer") : NULL;
    if (!find_answer) {
        printf("SYCL: %s\n", dlerror());
        return false;
    }
    printf("SYCL gives %d\n", find_answer());
    return true;
}

int main(int count, char **arguments) {
    if (count != 3) {
        return 2;
    }
    int first = strcmp(arguments[2], "sycl") == 0;
    for (int turn = first; turn < first + 4; turn++) {
        if (!(turn % 2 ? use_sycl(arguments[1]) : use_libyoke())) {
            return 1;
        }
    }
    return 0;
}
