// A rig's mock accepts some commands and does not carry them out (docs/contributing/rigs.md). It
// counts them, so that a test can tell data that the rig never made from data that is wrong. For C
// and C++. Thread-safe.
#ifndef YOKE_RIG_OMISSIONS_H
#define YOKE_RIG_OMISSIONS_H

#include <dlfcn.h>
#include <stdlib.h>

// Each mock exports this. A command is counted before anything can see that it has ended.
__attribute__((visibility("default"))) unsigned long rig_omitted_commands(void);

// The count of the mock that is in this process. Without one it is 0, whatever the variables say.
static inline unsigned long count_omitted_commands(void) {
    const char *path = getenv("YOKE_RIG_MOCK");
    void *mock = path ? dlopen(path, RTLD_LAZY | RTLD_NOLOAD) : NULL;
    if (!mock) {
        return 0;
    }
    void *function = dlsym(mock, "rig_omitted_commands");
    unsigned long count = function ? ((unsigned long (*)(void))function)() : 0;
    dlclose(mock);
    return count;
}

#endif
