// Lists what the client still holds, like ones together. It calls no adapter.
#ifndef YOKE_LAYERS_VALIDATION_LEAKS_H
#define YOKE_LAYERS_VALIDATION_LEAKS_H

#include <stdbool.h>

// At the last urLoaderTearDown, or at an exit without one. Silent when there is nothing.
void leaks_report(bool is_exit);

#endif
