#include "test/rigs/intel/mock/copy_engine.h"

#include "test/rigs/intel/mock/address_space.h"
#include "test/rigs/intel/mock/fields.h"
#include "test/rigs/intel/mock/machine.h"

enum opcode {
    BLOCK_COPY = 0x41,
    BLOCK_FILL = 0x44,
    MEMORY_COPY = 0x5a,
    MEMORY_SET = 0x5b,
};

struct rows {
    uint64_t address;
    size_t pitch;
};

struct transfer {
    struct rows to;
    struct rows from;
    size_t width; // In bytes.
    size_t height;
    const void *pattern; // Null for a copy.
    size_t pattern_size;
};

// Commands store pitches less one.
static size_t pitch_in(uint32_t word) {
    return field(word, 0, 17) + 1;
}

static bool read_memory_command(const uint32_t *command, bool is_fill, struct transfer *transfer) {
    bool has_rows = flag(command[0], 17);
    bool counts_pages = field(command[0], 19, 20) != 0;
    transfer->width = field(command[1], 0, 23) + 1;
    transfer->height = has_rows ? field(command[2], 0, 17) + 1 : 1;
    if (is_fill) {
        transfer->to = (struct rows){wide(&command[4]), pitch_in(command[3])};
        transfer->pattern = (const uint8_t *)&command[6] + 3;
        transfer->pattern_size = 1;
    } else {
        transfer->from = (struct rows){wide(&command[5]), pitch_in(command[3])};
        transfer->to = (struct rows){wide(&command[7]), pitch_in(command[4])};
    }
    return !counts_pages;
}

// `corner` is in pixels. False unless the surface is linear and the block is in its first layer.
static bool read_surface(uint32_t layout, uint32_t corner, const uint32_t *base, uint32_t layers,
                         size_t pixel_size, struct rows *rows) {
    rows->pitch = pitch_in(layout);
    rows->address =
        wide(base) + field(corner, 16, 31) * rows->pitch + field(corner, 0, 15) * pixel_size;
    bool is_tiled = field(layout, 30, 31) != 0;
    bool has_offsets = field(base[2], 0, 29) != 0;
    return !is_tiled && !has_offsets && field(layers, 21, 31) == 0;
}

static bool read_block_command(const uint32_t *command, bool is_fill, struct transfer *transfer) {
    static const size_t pixel_sizes[8] = {1, 2, 4, 8, 12, 16};
    size_t pixel_size = pixel_sizes[field(command[0], 19, 21)];
    transfer->width = (field(command[3], 0, 15) - field(command[2], 0, 15)) * pixel_size;
    transfer->height = field(command[3], 16, 31) - field(command[2], 16, 31);
    if (is_fill) {
        transfer->pattern = &command[7];
        transfer->pattern_size = pixel_size;
    } else if (!read_surface(command[8], command[7], &command[9], command[21], pixel_size,
                             &transfer->from)) {
        return false;
    }
    return read_surface(command[1], command[2], &command[4], command[is_fill ? 15 : 18], pixel_size,
                        &transfer->to);
}

bool copy_engine_run(uint32_t space, const uint32_t *command) {
    uint32_t opcode = field(command[0], 22, 28);
    struct transfer transfer = {0};
    bool is_linear = false;
    if (opcode == MEMORY_COPY || opcode == MEMORY_SET) {
        is_linear = read_memory_command(command, opcode == MEMORY_SET, &transfer);
    } else if (opcode == BLOCK_COPY || opcode == BLOCK_FILL) {
        is_linear = read_block_command(command, opcode == BLOCK_FILL, &transfer);
    }
    machine_log(1, "copy engine: opcode %#x%s", opcode, is_linear ? "" : ", left out");
    for (size_t row = 0; is_linear && row < transfer.height; row++) {
        uint64_t to = transfer.to.address + row * transfer.to.pitch;
        if (transfer.pattern) {
            address_space_fill(space, to, transfer.pattern, transfer.pattern_size, transfer.width);
        } else {
            address_space_copy(space, to, transfer.from.address + row * transfer.from.pitch,
                               transfer.width);
        }
    }
    return is_linear;
}
