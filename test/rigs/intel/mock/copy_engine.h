// The commands of a copy engine. With two tiles the driver needs them itself: a copy gives each
// tile its number. Thread-safe.
#ifndef YOKE_RIG_XE_COPY_ENGINE_H
#define YOKE_RIG_XE_COPY_ENGINE_H

#include <stdbool.h>
#include <stdint.h>

// Moves the data of a copy or fill of linear memory. False for any other, such as a tiled image's.
bool copy_engine_run(uint32_t space, const uint32_t *command);

#endif
