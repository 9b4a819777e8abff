#include "tools/preload.h"

const char *__asan_default_options(void) {
    return ASAN_PRELOAD_OPTION;
}
