// Runs a fuzz target, with no fuzzer, on each file in the folders given and on each way to cut it.
#include "test/fuzz/target.h"
#include "util/file.h"

#include <dirent.h>

static void replay(const char *folder, const char *name) {
    struct text path = {0};
    struct text input = {0};
    text_format(&path, "%s/%s", folder, name);
    puts(path.data);
    fflush(stdout);
    MUST(file_read_path(path.data, &input));
    for (size_t size = 0; size <= input.size; size++) {
        char *copy = terminated_copy(text_string(&input), size);
        LLVMFuzzerTestOneInput((const uint8_t *)copy, size);
        free(copy);
    }
    text_deinit(&input);
    text_deinit(&path);
}

int main(int argument_count, char **arguments) {
    LLVMFuzzerInitialize(&argument_count, &arguments);
    size_t file_count = 0;
    for (int i = 1; i < argument_count; i++) {
        DIR *folder = opendir(arguments[i]);
        MUST(folder);
        for (const struct dirent *file; (file = readdir(folder));) {
            if (file->d_name[0] != '.') {
                replay(arguments[i], file->d_name);
                file_count++;
            }
        }
        closedir(folder);
    }
    MUST(file_count > 0);
    return 0;
}
