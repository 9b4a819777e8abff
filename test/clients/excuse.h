// On a rig, a client makes every call and every comparison. A wrong value is excused only when the
// rig has left out a command since the check began. For the main thread.
#ifndef YOKE_CLIENTS_EXCUSE_H
#define YOKE_CLIENTS_EXCUSE_H

#include "../rigs/omissions.h"

#include <cstdio>

inline unsigned long omitted_before_check = 0;

// What follows uses no data from earlier commands.
inline void begin_check() {
    omitted_before_check = count_omitted_commands();
}

inline bool is_excused() {
    bool has_omitted = count_omitted_commands() != omitted_before_check;
    if (has_omitted) {
        std::puts("excused: a wrong value, after a command that the rig left out");
    }
    return has_omitted;
}

#endif
