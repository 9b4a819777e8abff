// The small library that `yoke run` preloads beside the loader. It also has the hook, in hook/.
#ifndef YOKE_TOOLS_PRELOAD_H
#define YOKE_TOOLS_PRELOAD_H

#define PRELOAD_SONAME "libyoke_preload.so"
#define ASAN_PRELOAD_OPTION "verify_asan_link_order=0"

// AddressSanitizer's runtime asks the first library that has this function.
__attribute__((visibility("default"))) const char *__asan_default_options(void);

#endif
