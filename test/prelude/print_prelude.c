// Writes one target's prelude to stdout, as a backend would get it.
#include "adapters/prelude/prelude.h"
#include "util/numbers.h"

#include <stdio.h>
#include <string.h>

int main(int argc, char **argv) {
    static const struct {
        const char *name;
        const char *(*text)(void);
    } targets[] = {
        {"host", prelude_host},     {"cuda", prelude_cuda},   {"hip", prelude_hip},
        {"opencl", prelude_opencl}, {"spirv", prelude_spirv},
    };
    for (size_t i = 0; argc == 2 && i < COUNT_OF(targets); i++) {
        if (strcmp(argv[1], targets[i].name) == 0) {
            return fputs(targets[i].text(), stdout) < 0;
        }
    }
    return 2;
}
