#include "spaces/arguments.h"

#include "spaces/allocation.h"
#include "spaces/scalar.h"

#include <math.h>
#include <string.h>

// One parameter of one launch.
struct slot {
    const yoke_place_t *place;
    struct kernel *kernel;
    const yoke_argument_t *argument;
    uint32_t index;
};

static const struct parameter *parameter_of(const struct slot *slot) {
    return &slot->kernel->parameters[slot->index];
}

static yoke_status_t refuse_kind(const struct slot *slot, const char *given) {
    static const char *const kinds[] = {[PARAMETER_NUMBER] = "a number",
                                        [PARAMETER_POINTER] = "a pointer",
                                        [PARAMETER_LOCAL] = "YOKE_LOCAL_BYTES"};
    return fail(UR_RESULT_ERROR_INVALID_KERNEL_ARGS, "%s is %s, and the parameter %s takes %s",
                slot->argument->name, given, parameter_of(slot)->name,
                kinds[parameter_of(slot)->kind]);
}

static yoke_status_t check_kind(const struct slot *slot, enum parameter_kind kind,
                                const char *given) {
    enum parameter_kind wanted = parameter_of(slot)->kind;
    return wanted == kind || wanted == PARAMETER_UNKNOWN ? YOKE_OK : refuse_kind(slot, given);
}

// A long double holds each of the others exactly.
static long double value_of(const yoke_argument_t *argument) {
    union number number;
    memcpy(&number, argument->value, scalar_size(argument->scalar));
    switch (argument->scalar) {
    case YOKE_INT8:
        return number.int8;
    case YOKE_UINT8:
        return number.uint8;
    case YOKE_INT16:
        return number.int16;
    case YOKE_UINT16:
        return number.uint16;
    case YOKE_INT32:
        return number.int32;
    case YOKE_UINT32:
        return number.uint32;
    case YOKE_INT64:
        return number.int64;
    case YOKE_UINT64:
        return number.uint64;
    case YOKE_FLOAT:
        return number.single;
    default:
        return number.real;
    }
}

// C leaves the conversion of a real that does not fit undefined.
static bool fits(long double value, yoke_scalar_t integer) {
    bool is_signed = (integer - YOKE_INT8) % 2 == 0;
    long double end = ldexpl(1, (int)(8 * scalar_size(integer)) - is_signed);
    return value < end && value > (is_signed ? -end : 0) - 1;
}

static yoke_status_t convert(const struct slot *slot, union number *converted) {
    const yoke_argument_t *argument = slot->argument;
    yoke_scalar_t wanted = parameter_of(slot)->scalar;
    long double value = value_of(argument);
    if (wanted == YOKE_FLOAT) {
        converted->single = (float)value;
    } else if (wanted == YOKE_DOUBLE) {
        converted->real = (double)value;
    } else if (argument->scalar < YOKE_FLOAT || fits(value, wanted)) {
        // A narrower integer is the first bytes of this one.
        converted->uint64 = value < 0 ? (uint64_t)(int64_t)value : (uint64_t)value;
    } else {
        return fail(UR_RESULT_ERROR_INVALID_KERNEL_ARGS, "%s is %Lg, which the %s %s cannot hold",
                    argument->name, value, scalar_name(wanted), parameter_of(slot)->name);
    }
    return YOKE_OK;
}

static yoke_status_t set_bytes(const struct slot *slot, const void *bytes, size_t size) {
    return place_status(slot->place,
                        urKernelSetArgValue(slot->kernel->handle, slot->index, size, NULL, bytes),
                        slot->argument->name);
}

static yoke_status_t set_value(const struct slot *slot) {
    const yoke_argument_t *argument = slot->argument;
    const struct parameter *parameter = parameter_of(slot);
    if (argument->scalar == YOKE_NOT_SCALAR) {
        return set_bytes(slot, argument->value, argument->size);
    }
    TRY(check_kind(slot, PARAMETER_NUMBER, "a number"));
    if (parameter->kind == PARAMETER_NUMBER && parameter->scalar != argument->scalar) {
        union number converted;
        TRY(convert(slot, &converted));
        return set_bytes(slot, &converted, scalar_size(parameter->scalar));
    }
    return set_bytes(slot, argument->value, argument->size);
}

// As in C, bytes may be read from anything, and an integer with the other sign.
static bool may_be_read_as(yoke_scalar_t held, yoke_scalar_t read) {
    return held == YOKE_NOT_SCALAR || scalar_size(read) <= 1 ||
           (scalar_size(held) == scalar_size(read) && (held < YOKE_FLOAT) == (read < YOKE_FLOAT));
}

static yoke_status_t set_pointer(const struct slot *slot, void *pointer) {
    const yoke_argument_t *argument = slot->argument;
    const struct parameter *parameter = parameter_of(slot);
    TRY(check_kind(slot, PARAMETER_POINTER, "a pointer"));
    if (!may_be_read_as(argument->scalar, parameter->scalar)) {
        return fail(UR_RESULT_ERROR_INVALID_KERNEL_ARGS,
                    "%s points to %s, and the parameter %s to %s", argument->name,
                    scalar_name(argument->scalar), parameter->name, scalar_name(parameter->scalar));
    }
    const void **reached = &slot->kernel->reached[slot->index];
    if (pointer && pointer != *reached) {
        TRY(allocation_check_reach(pointer, slot->place, argument->name));
        *reached = pointer;
    }
    return place_status(slot->place,
                        urKernelSetArgPointer(slot->kernel->handle, slot->index, NULL, pointer),
                        argument->name);
}

static yoke_status_t set_view(struct slot *slot) {
    const yoke_argument_t *argument = slot->argument;
    const yoke_view_t *view = argument->value;
    if (view->type.scalar != argument->scalar || view->type.size != argument->size) {
        return fail_invalid("%s is passed as %s (%zu bytes), and holds %s (%zu bytes)",
                            argument->name, argument->type, argument->size,
                            scalar_name(view->type.scalar), view->type.size);
    }
    size_t shape[2][3];
    memcpy(shape[0], view->extent, sizeof view->extent);
    memcpy(shape[1], view->stride, sizeof view->stride);
    TRY(set_pointer(slot, view->data));
    slot->index++;
    return set_bytes(slot, shape, sizeof shape);
}

static yoke_status_t set_argument(struct slot *slot) {
    const yoke_argument_t *argument = slot->argument;
    void *pointer;
    if (slot->index >= MAX_PARAMETERS) {
        return fail_invalid("%s is one too many: a kernel has at most %d parameters",
                            argument->name, MAX_PARAMETERS);
    }
    if (slot->kernel->has_checks &&
        slot->index + (argument->role == YOKE_ROLE_VIEW_) >= slot->kernel->record_index) {
        return fail(UR_RESULT_ERROR_INVALID_KERNEL_ARGUMENT_INDEX,
                    "%s is one too many: the kernel has %u parameters", argument->name,
                    slot->kernel->record_index);
    }
    switch (argument->role) {
    case YOKE_ROLE_VIEW_:
        return set_view(slot);
    case YOKE_ROLE_POINTER_:
    case YOKE_ROLE_CONST_POINTER_:
        memcpy(&pointer, argument->value, sizeof pointer);
        return set_pointer(slot, pointer);
    case YOKE_ROLE_LOCAL_:
        TRY(check_kind(slot, PARAMETER_LOCAL, "given"));
        return place_status(
            slot->place,
            urKernelSetArgLocal(slot->kernel->handle, slot->index, argument->size, NULL),
            argument->name);
    default:
        return set_value(slot);
    }
}

yoke_status_t arguments_set(const yoke_place_t *place, struct kernel *kernel,
                            const yoke_call_t_ *call, uint32_t *next) {
    ASSERT_LOCKED(&place->launch_lock);
    size_t frees = allocation_count_frees();
    if (kernel->frees != frees) {
        kernel->frees = frees;
        memset((void *)kernel->reached, 0, sizeof kernel->reached);
    }
    struct slot slot = {place, kernel, NULL, 0};
    for (size_t i = 0; i < call->argument_count; i++) {
        slot.argument = &call->arguments[i];
        if (slot.argument->role != YOKE_ROLE_SOURCE_) {
            TRY(set_argument(&slot));
            slot.index++;
        }
    }
    *next = slot.index;
    return YOKE_OK;
}

yoke_status_t arguments_set_bounds(const yoke_place_t *place, const struct kernel *kernel,
                                   uint32_t index, const struct bounds *bounds,
                                   const struct recipe *recipe) {
    int64_t counts[] = {bounds->of[0].count, bounds->of[1].count, bounds->of[2].count};
    const void *value = recipe->starts_at_zero ? (const void *)counts : bounds;
    size_t each = recipe->starts_at_zero ? sizeof *counts : sizeof *bounds->of;
    return place_status(
        place, urKernelSetArgValue(kernel->handle, index, recipe->dimensions * each, NULL, value),
        "passing the range");
}
