#include "layers/tracing/tracing.h"
#include "layers/validation/validation.h"
#include "loader/layer.h"

const struct layer *const layer_list[] = {
    &tracing_layer,
    &validation_layer,
    NULL,
};
