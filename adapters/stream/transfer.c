#include "adapters/stream/transfer.h"

#include "adapters/backend/native.h"
#include "adapters/stream/status.h"
#include "util/numbers.h"

#include <string.h>

// Memory that core does not know may still be the driver's, and a failure tells nothing about it.
bool operand_is_pageable(const struct operand *operand) {
    struct memory_block block;
    return operand->type == UR_USM_TYPE_UNKNOWN &&
           binding_classify(operand->pointer, &block) == DRIVER_SUCCESS &&
           block.type == UR_USM_TYPE_UNKNOWN;
}

static bool takes_pitch(const struct backend_device *device, size_t pitch, size_t width) {
    return pitch >= width && pitch <= (size_t)device->attributes[ATTRIBUTE_MAX_PITCH];
}

bool transfer_takes_rows(const struct backend_device *device, const struct copy *copy) {
    return takes_pitch(device, copy->to.row_pitch, copy->width) &&
           takes_pitch(device, copy->from.row_pitch, copy->width);
}

static bool has_whole_slices(const struct operand *operand, size_t height) {
    return operand->slice_pitch % operand->row_pitch == 0 &&
           operand->slice_pitch / operand->row_pitch >= height;
}

static struct volume_end end_of(const struct operand *operand, const struct copy *copy) {
    return (struct volume_end){
        .pointer = operand->pointer,
        .type = operand->type,
        .pitch = operand->row_pitch,
        .slice_rows = copy->depth > 1 ? operand->slice_pitch / operand->row_pitch : copy->height,
    };
}

bool transfer_plan_volume(const struct backend_device *device, const struct copy *copy,
                          struct volume_copy *volume) {
    if (!transfer_takes_rows(device, copy) ||
        (copy->depth > 1 && !(has_whole_slices(&copy->to, copy->height) &&
                              has_whole_slices(&copy->from, copy->height)))) {
        return false;
    }
    *volume = (struct volume_copy){end_of(&copy->to, copy), end_of(&copy->from, copy), copy->width,
                                   copy->height, copy->depth};
    return true;
}

struct copy transfer_flatten(struct copy copy) {
    if (copy.height > 1 && copy.to.row_pitch == copy.width && copy.from.row_pitch == copy.width) {
        copy.width *= copy.height;
        copy.height = 1;
    }
    if (copy.height == 1 && copy.depth > 1) {
        copy.to.row_pitch = copy.to.slice_pitch;
        copy.from.row_pitch = copy.from.slice_pitch;
        copy.height = copy.depth;
        copy.depth = 1;
        return transfer_flatten(copy);
    }
    return copy;
}

// How many of the bytes lie in the registered range that they start in; all, when there is none.
static size_t registered_part(const char *start, size_t size) {
    struct memory_block range;
    if (!backend_find_allocation(NULL, start, &range) || range.type != UR_USM_TYPE_HOST) {
        return size;
    }
    return size_min(size, range.size - (size_t)(start - (const char *)range.pointer));
}

// The driver refuses a copy that starts in registered host memory and passes its end. Registering
// is a hint, so such a copy is made in parts.
static int copy_bytes(char *to, const char *from, size_t size, struct driver_stream *stream) {
    int status = binding_copy(to, from, size, stream);
    if (status != DRIVER_INVALID_VALUE) {
        return status;
    }
    size_t part = size_min(registered_part(to, size), registered_part(from, size));
    if (part < size) {
        status = binding_copy(to, from, part, stream);
    }
    return status == DRIVER_SUCCESS ? copy_bytes(to + part, from + part, size - part, stream)
                                    : status;
}

// Whether the driver may have refused a copy for that reason, so that it may take smaller ones.
static bool may_pass_registered_end(const struct copy *copy, int status) {
    return status == DRIVER_INVALID_VALUE &&
           (copy->to.type == UR_USM_TYPE_UNKNOWN || copy->from.type == UR_USM_TYPE_UNKNOWN);
}

static int copy_slice(const struct backend_device *device, const struct copy *copy,
                      struct driver_stream *stream) {
    if (copy->height > 1 && transfer_takes_rows(device, copy)) {
        int status = binding_copy_2d(copy, stream);
        if (!may_pass_registered_end(copy, status)) {
            return status;
        }
    }
    int status = DRIVER_SUCCESS;
    for (size_t row = 0; row < copy->height && status == DRIVER_SUCCESS; row++) {
        status = copy_bytes((char *)copy->to.pointer + row * copy->to.row_pitch,
                            (const char *)copy->from.pointer + row * copy->from.row_pitch,
                            copy->width, stream);
    }
    return status;
}

static int copy_volume(const struct backend_device *device, const struct copy *copy,
                       struct driver_stream *stream) {
    struct volume_copy volume;
    if (copy->depth > 1 && transfer_plan_volume(device, copy, &volume)) {
        int status = binding_copy_3d(&volume, stream);
        if (!may_pass_registered_end(copy, status)) {
            return status;
        }
    }
    int status = DRIVER_SUCCESS;
    struct copy slice = *copy;
    for (size_t index = 0; index < copy->depth && status == DRIVER_SUCCESS; index++) {
        slice.to.pointer = (char *)copy->to.pointer + index * copy->to.slice_pitch;
        slice.from.pointer = (char *)copy->from.pointer + index * copy->from.slice_pitch;
        status = copy_slice(device, &slice, stream);
    }
    return status;
}

ur_result_t transfer_copy(struct backend_device *device, const struct copy *copy,
                          struct driver_stream *stream) {
    struct copy flat;
    if (copy->height > 1 || copy->depth > 1) {
        flat = transfer_flatten(*copy);
        copy = &flat;
    }
    bool is_done;
    TRY(staging_copy(device, copy, stream, &is_done));
    return is_done ? UR_RESULT_SUCCESS
                   : driver_result(device, copy_volume(device, copy, stream), "copying memory");
}

// The smallest of 1, 2 and 4 bytes that the pattern repeats, as a double's zero does; else 0.
static size_t period_of(const unsigned char *pattern, size_t size) {
    for (size_t period = 1; period <= sizeof(uint32_t); period *= 2) {
        if (size % period == 0 && memcmp(pattern, pattern + period, size - period) == 0) {
            return period;
        }
    }
    return 0;
}

bool transfer_plan_set(const struct backend_device *device, const struct fill *fill,
                       struct driver_set *set) {
    size_t size = period_of(fill->pattern, fill->pattern_size);
    if (size == 0 || (uintptr_t)fill->to.pointer % size != 0) {
        return false;
    }
    *set = (struct driver_set){.to = fill->to.pointer,
                               .element_size = (unsigned)size,
                               .width = fill->width / size,
                               .height = fill->height};
    memcpy(&set->value, fill->pattern, size);
    if (fill->height == 1 || fill->to.row_pitch == fill->width) {
        set->width *= fill->height;
        set->height = 1;
        return true;
    }
    set->pitch = fill->to.row_pitch;
    return (fill->to.type == UR_USM_TYPE_DEVICE || !binding.sets_rows_on_device_only) &&
           size <= binding.widest_2d_set && fill->to.row_pitch % size == 0 &&
           takes_pitch(device, fill->to.row_pitch, fill->width);
}

bool backend_can_fill(struct backend_device *device, const struct fill *fill) {
    // A fill runs on the device, which reaches neither pageable memory nor a peer's.
    bool is_reachable = fill->to.type == UR_USM_TYPE_DEVICE ? fill->to.device == device
                                                            : fill->to.type != UR_USM_TYPE_UNKNOWN;
    struct driver_set set;
    return is_reachable &&
           (transfer_plan_set(device, fill, &set) || fill_kernel_takes(device, fill));
}

int transfer_set(const struct driver_set *set, struct driver_stream *stream) {
    if (set->height > 1) {
        return binding_set_2d(set->to, set->pitch, set->value, set->element_size, set->width,
                              set->height, stream);
    }
    switch (set->element_size) {
    case 1:
        return driver.set_8(set->to, (unsigned char)set->value, set->width, stream);
    case 2:
        return driver.set_16(set->to, (unsigned short)set->value, set->width, stream);
    default:
        return driver.set_32(set->to, set->value, set->width, stream);
    }
}

ur_result_t transfer_fill(struct backend_device *device, const struct fill *fill,
                          struct driver_stream *stream) {
    struct driver_set set;
    return driver_result(device,
                         transfer_plan_set(device, fill, &set)
                             ? transfer_set(&set, stream)
                             : fill_kernel_launch(device, fill, stream),
                         "filling memory");
}

static bool can_move(const struct backend_device *device, const struct operand *memory) {
    if (memory->type == UR_USM_TYPE_UNKNOWN) {
        return device->attributes[ATTRIBUTE_PAGEABLE_ACCESS];
    }
    return memory->type == UR_USM_TYPE_SHARED &&
           device->attributes[ATTRIBUTE_CONCURRENT_MANAGED_ACCESS];
}

// A hint that the driver declines is skipped.
static ur_result_t hint_result(struct backend_device *device, int status, const char *action) {
    bool is_declined = status == DRIVER_INVALID_VALUE || status == DRIVER_INVALID_DEVICE ||
                       status == DRIVER_NOT_SUPPORTED;
    return driver_result(device, is_declined ? DRIVER_SUCCESS : status, action);
}

ur_result_t transfer_prefetch(struct backend_device *device, const struct hint *hint,
                              struct driver_stream *stream) {
    if (!can_move(device, &hint->memory)) {
        return UR_RESULT_SUCCESS;
    }
    int location = hint->is_to_host ? DRIVER_HOST_LOCATION : device->id;
    return hint_result(device, binding_prefetch(hint->memory.pointer, hint->size, location, stream),
                       "prefetching memory");
}

// What the default advice undoes.
#define ALL_CLEARED                                                                                \
    (UR_USM_ADVICE_FLAG_CLEAR_READ_MOSTLY | UR_USM_ADVICE_FLAG_CLEAR_PREFERRED_LOCATION |          \
     UR_USM_ADVICE_FLAG_CLEAR_ACCESSED_BY_DEVICE | UR_USM_ADVICE_FLAG_CLEAR_ACCESSED_BY_HOST)

// Clearing comes first, so that advice given together with the default stands.
static const struct {
    ur_usm_advice_flags_t flag;
    int advice;
    bool is_for_host;
} advice_table[] = {
    {UR_USM_ADVICE_FLAG_CLEAR_READ_MOSTLY, DRIVER_UNSET_READ_MOSTLY, false},
    {UR_USM_ADVICE_FLAG_CLEAR_PREFERRED_LOCATION, DRIVER_UNSET_PREFERRED_LOCATION, false},
    {UR_USM_ADVICE_FLAG_CLEAR_PREFERRED_LOCATION_HOST, DRIVER_UNSET_PREFERRED_LOCATION, true},
    {UR_USM_ADVICE_FLAG_CLEAR_ACCESSED_BY_DEVICE, DRIVER_UNSET_ACCESSED_BY, false},
    {UR_USM_ADVICE_FLAG_CLEAR_ACCESSED_BY_HOST, DRIVER_UNSET_ACCESSED_BY, true},
    {UR_USM_ADVICE_FLAG_SET_READ_MOSTLY, DRIVER_SET_READ_MOSTLY, false},
    {UR_USM_ADVICE_FLAG_SET_PREFERRED_LOCATION, DRIVER_SET_PREFERRED_LOCATION, false},
    {UR_USM_ADVICE_FLAG_SET_PREFERRED_LOCATION_HOST, DRIVER_SET_PREFERRED_LOCATION, true},
    {UR_USM_ADVICE_FLAG_SET_ACCESSED_BY_DEVICE, DRIVER_SET_ACCESSED_BY, false},
    {UR_USM_ADVICE_FLAG_SET_ACCESSED_BY_HOST, DRIVER_SET_ACCESSED_BY, true},
};

ur_result_t transfer_advise(struct backend_device *device, const struct hint *hint) {
    if (!can_move(device, &hint->memory)) {
        return UR_RESULT_SUCCESS;
    }
    ur_usm_advice_flags_t flags =
        hint->advice | (hint->advice & UR_USM_ADVICE_FLAG_DEFAULT ? ALL_CLEARED : 0);
    for (size_t i = 0; i < COUNT_OF(advice_table); i++) {
        if (flags & advice_table[i].flag) {
            int location = advice_table[i].is_for_host ? DRIVER_HOST_LOCATION : device->id;
            int status =
                binding_advise(hint->memory.pointer, hint->size, advice_table[i].advice, location);
            TRY(hint_result(device, status, "advising on memory"));
        }
    }
    return UR_RESULT_SUCCESS;
}
