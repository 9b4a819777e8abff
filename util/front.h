// A library's side towards the loader of any release: the getters. No version tells the releases
// apart, but a loader passes the getters parts of one struct, the adapter's table first, so their
// distances give its layout. Each library has one front, and serves one release through it. One
// loader starts at a time.
#ifndef YOKE_UTIL_FRONT_H
#define YOKE_UTIL_FRONT_H

#include "util/release.h"

// What the library's handles point to, in the layout of its loader.
extern void *front_slots[RELEASE_SLOT_LIMIT] __attribute__((visibility("hidden")));

// The body of a getter that `caller` has called. A layout that is not known gets one message, what
// was written to it is taken back, and its urAdapterGet fails.
ur_result_t front_give_table(const struct api_table *functions, enum table_id table,
                             ur_api_version_t version, void **slots, const void *caller);

// The release of the loader, and an address in its code. For urAdapterGet and later calls.
const struct release *front_release(void);
const void *front_caller(void);

// Defines and exports the getter of a table, which calls `give` as front_give_table without its
// first parameter. The name is given to the assembler alone, since ur_ddi.h types the table.
#define FRONT_GETTER(give, name)                                                                   \
    UR_DLLEXPORT ur_result_t get_##name(ur_api_version_t version,                                  \
                                        void **slots) __asm__("urGet" #name "ProcAddrTable");      \
    ur_result_t get_##name(ur_api_version_t version, void **slots) {                               \
        return give(TABLE_##name, version, slots, __builtin_return_address(0));                    \
    }

#endif
