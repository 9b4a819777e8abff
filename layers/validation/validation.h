// The validation layer, and what its generated table needs.
#ifndef YOKE_LAYERS_VALIDATION_VALIDATION_H
#define YOKE_LAYERS_VALIDATION_VALIDATION_H

#include "loader/layer.h"

extern const struct layer validation_layer;
extern const ur_dditable_t validation_table;
extern const ur_dditable_t *validation_next;

// Reports the failure that was just recorded, and returns its code.
ur_result_t validation_refuse(const char *function, ur_result_t code);

#endif
