#include "adapters/core/commands/fill.h"

#include "adapters/core/schedule/retire.h"
#include "util/numbers.h"

#include <string.h>

// Drivers take a pageable copy of up to this size without waiting for the device.
enum {
    SEED_BYTES = 16384
};

static size_t greatest_common_divisor(size_t a, size_t b) {
    while (b != 0) {
        size_t rest = a % b;
        a = b;
        b = rest;
    }
    return a;
}

// A struct of zeros, say, is a pattern of one byte.
static size_t shortest_period(const char *pattern, size_t size) {
    for (size_t period = 1; period < size && size % period == 0; period *= 2) {
        if (memcmp(pattern, pattern + period, size - period) == 0) {
            return period;
        }
    }
    return size;
}

static bool backend_takes(struct target *target, const struct fill *fill) {
    return fill->width % fill->pattern_size == 0 &&
           backend_can_fill(target->device->facts.device, fill);
}

static struct operand moved(struct operand operand, size_t bytes) {
    operand.pointer = (char *)operand.pointer + bytes;
    return operand;
}

static void add_copy(struct commands *plan, struct operand to, struct operand from, size_t width,
                     size_t height) {
    struct command command = {
        .kind = COMMAND_COPY,
        .copy = {.to = to, .from = from, .width = width, .height = height, .depth = 1}};
    ARRAY_PUSH(plan, command);
}

// Seeds each row that differs from the others and doubles it along itself; then doubles those rows.
// `tile` is the pattern repeated, `seed_size` bytes and one pattern long.
static void plan_copies(const struct fill *fill, char *tile, size_t seed_size,
                        struct commands *plan) {
    size_t width = fill->width;
    size_t pitch = fill->to.row_pitch;
    size_t rows = fill->pattern_size / greatest_common_divisor(fill->pattern_size, width);
    rows = size_min(rows, fill->height);
    for (size_t i = 0; i < rows; i++) {
        struct operand row = moved(fill->to, i * pitch);
        struct operand seed = {.pointer = tile + i * width % fill->pattern_size};
        add_copy(plan, row, seed, size_min(seed_size, width), 1);
        for (size_t done = seed_size; done < width; done *= 2) {
            add_copy(plan, moved(row, done), row, size_min(done, width - done), 1);
        }
    }
    for (; rows < fill->height; rows *= 2) {
        add_copy(plan, moved(fill->to, rows * pitch), fill->to, width,
                 size_min(rows, fill->height - rows));
    }
}

static ur_result_t fill_by_copies(struct target *target, const struct fill *fill) {
    size_t pattern_size = fill->pattern_size;
    size_t repeats = divide_up(size_min(fill->width, SEED_BYTES), pattern_size);
    char *tile = retire_allocate_scratch((repeats + 1) * pattern_size);
    if (!tile) {
        return fail_out_of_memory();
    }
    for (size_t i = 0; i <= repeats; i++) {
        memcpy(tile + i * pattern_size, fill->pattern, pattern_size);
    }
    struct commands plan = {0};
    plan_copies(fill, tile, repeats * pattern_size, &plan);
    bool is_recorded = target->recording != NULL;
    if (is_recorded) {
        target->recording->scratch = tile;
    }
    ur_result_t result =
        plan.failed ? fail_out_of_memory() : target_submit(target, plan.items, plan.count);
    ARRAY_DEINIT(&plan);
    if (!is_recorded) {
        retire_scratch(target->context, tile);
    }
    return result;
}

ur_result_t fill_submit(struct target *target, struct fill fill) {
    if (fill.width == 0 || fill.height == 0) {
        return target_submit(target, NULL, 0);
    }
    if (fill.height == 1 || fill.to.row_pitch == fill.width) {
        fill.width *= fill.height;
        fill.height = 1;
        fill.to.row_pitch = fill.width;
    }
    if (!backend_takes(target, &fill)) {
        fill.pattern_size = shortest_period(fill.pattern, fill.pattern_size);
        if (!backend_takes(target, &fill)) {
            return fill_by_copies(target, &fill);
        }
    }
    return target_submit(target, &(struct command){.kind = COMMAND_FILL, .fill = fill}, 1);
}
