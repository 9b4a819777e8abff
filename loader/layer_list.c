#include "loader/layer.h"

const struct layer *const layer_list[] = {NULL};
