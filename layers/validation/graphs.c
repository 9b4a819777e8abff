#include "layers/validation/graphs.h"

static bool is_programs_own(enum handle_type type, const void *graph) {
    const struct object *object = object_find(graph);
    return object && object->references > 0 && object->type == type;
}

ur_result_t graph_lent_or_returned(const struct call *call, enum handle_type type,
                                   const void *graph) {
    return is_programs_own(type, graph) ? UR_RESULT_SUCCESS : handle_lent(call, type, graph);
}

ur_result_t graph_made_or_returned(const struct call *call, enum handle_type type,
                                   const void *graph) {
    return is_programs_own(type, graph) ? UR_RESULT_SUCCESS : handle_made(call, type, graph);
}
