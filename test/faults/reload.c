// Usage: PROGRAM LOADER. Opens, uses and closes the loader, which it does not link, 1,000 times.
#include <dirent.h>
#include <dlfcn.h>
#include <malloc.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <ur_api.h>

#define ROUNDS 1000
#define WARM_UP_ROUNDS 200

#define CALL(function, ...)                                                                        \
    (((__typeof__(function) *)dlsym(loader, #function))(__VA_ARGS__) == UR_RESULT_SUCCESS)

static bool use_loader(const char *path) {
    void *loader = dlopen(path, RTLD_NOW);
    ur_adapter_handle_t adapter = NULL;
    ur_platform_handle_t platform = NULL;
    ur_device_handle_t device = NULL;
    ur_context_handle_t context = NULL;
    return loader && CALL(urLoaderInit, 0, NULL) && CALL(urAdapterGet, 1, &adapter, NULL) &&
           CALL(urPlatformGet, adapter, 1, &platform, NULL) &&
           CALL(urDeviceGet, platform, UR_DEVICE_TYPE_ALL, 1, &device, NULL) &&
           CALL(urContextCreate, 1, &device, NULL, &context) && CALL(urContextRelease, context) &&
           CALL(urAdapterRelease, adapter) && CALL(urLoaderTearDown, ) && dlclose(loader) == 0;
}

static size_t count_entries(const char *path) {
    size_t count = 0;
    DIR *folder = opendir(path);
    if (folder) {
        while (readdir(folder)) {
            count++;
        }
        closedir(folder);
    }
    return count;
}

int main(int count, char **arguments) {
    size_t files = 0;
    size_t bytes = 0;
    for (int round = 0; round < ROUNDS; round++) {
        if (count != 2 || !use_loader(arguments[1])) {
            fprintf(stderr, "round %d failed\n", round);
            return EXIT_FAILURE;
        }
        if (round == WARM_UP_ROUNDS) {
            files = count_entries("/proc/self/fd");
            bytes = mallinfo2().uordblks;
        }
    }
    size_t last_files = count_entries("/proc/self/fd");
    size_t last_bytes = mallinfo2().uordblks;
    printf("open files: %zu, then %zu; heap bytes: %zu, then %zu\n", files, last_files, bytes,
           last_bytes);
    // A leak of the smallest block in each round would be four times this.
    return last_files == files && last_bytes <= bytes + (size_t)8 * (ROUNDS - WARM_UP_ROUNDS)
               ? EXIT_SUCCESS
               : EXIT_FAILURE;
}
