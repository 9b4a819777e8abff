#include "layers/validation/validation.h"
#include "loader/layer.h"

const struct layer *const layer_list[] = {
    &validation_layer,
    NULL,
};
