#include "test/rigs/intel/mock/commands.h"

#include "test/rigs/intel/mock/address_space.h"
#include "test/rigs/intel/mock/copy_engine.h"
#include "test/rigs/intel/mock/fields.h"
#include "test/rigs/intel/mock/machine.h"
#include "test/rigs/omissions.h"

#include <inttypes.h>
#include <unistd.h>

enum {
    WORD = sizeof(uint32_t),
    DOUBLE_WORD = sizeof(uint64_t),
    LONGEST_COMMAND = 0xff + 2, // In words.
};

enum command_type {
    TYPE_CONTROL = 0,
    TYPE_COPY = 2,
    TYPE_PIPELINE = 3,
    TYPE_BARRIER = 5,
};

enum control_opcode {
    SET_PREDICATE = 0x01,
    BATCH_END = 0x0a,
    FIRST_WITH_LENGTH = 0x10,
    MATH = 0x1a,
    SEMAPHORE_WAIT = 0x1c,
    STORE_DATA = 0x20,
    LOAD_REGISTER_IMMEDIATE = 0x22,
    STORE_REGISTER = 0x24,
    FLUSH = 0x26,
    LOAD_REGISTER_FROM_MEMORY = 0x29,
    LOAD_REGISTER_FROM_REGISTER = 0x2a,
    ATOMIC = 0x2f,
    BATCH_START = 0x31,
};

// The upper half of a command's first word.
enum pipeline_opcode {
    COMPUTE_WALKER = 0x7208,
    PIPE_CONTROL = 0x7a00,
};

// What a flush or a kernel writes when it has ended.
enum end_write {
    WRITES_VALUE = 1,
    WRITES_TIME = 3,
};

enum register_offset {
    PARTITION_NUMBER = 0x21c,
    GLOBAL_TIME = 0x358,
    CONTEXT_TIME = 0x3a8,
    PARTITION_STRIDE = 0x3b4,
    FIRST_GENERAL = 0x600,
};

static atomic_ulong omitted_commands;

unsigned long rig_omitted_commands(void) {
    return omitted_commands;
}

static uint64_t ticks_now(void) {
    return machine_ticks(machine_nanoseconds());
}

static _Noreturn void refuse(const uint32_t *command) {
    machine_abort("the command %08" PRIx32 " is not modelled", command[0]);
}

static uint32_t *register_at(struct engine *engine, uint32_t offset) {
    return &engine->registers[offset % REGISTER_BYTES / WORD];
}

// It has two words.
static uint32_t *general_register(struct engine *engine, uint32_t number) {
    return register_at(engine, FIRST_GENERAL + number * DOUBLE_WORD);
}

static void set_general_register(struct engine *engine, uint32_t number, uint64_t value) {
    general_register(engine, number)[0] = (uint32_t)value;
    general_register(engine, number)[1] = (uint32_t)(value >> 32);
}

static uint32_t read_register(struct engine *engine, uint32_t offset) {
    switch (offset % REGISTER_BYTES) {
    case GLOBAL_TIME:
    case CONTEXT_TIME:
        return (uint32_t)ticks_now();
    case GLOBAL_TIME + WORD:
    case CONTEXT_TIME + WORD:
        return (uint32_t)(ticks_now() >> 32);
    default:
        return *register_at(engine, offset);
    }
}

// Tiles that share a kernel run the same batch, and where a command asks for that, each has a
// slot of its own after the address. The lowest two bits are flags.
static uint64_t address_in(struct engine *engine, const uint32_t *words, bool is_partitioned) {
    uint64_t slot = is_partitioned ? *register_at(engine, PARTITION_NUMBER) : 0;
    return wide(words) / WORD * WORD + slot * *register_at(engine, PARTITION_STRIDE);
}

static uint32_t read_word(const struct engine *engine, uint64_t address) {
    uint32_t word = 0;
    address_space_read(engine->space, address, &word, sizeof word);
    return word;
}

static void calculate(struct engine *engine, const uint32_t *command, size_t length) {
    enum {
        LOAD = 0x080,
        LOAD_ZERO = 0x081,
        ADD = 0x100,
        SUBTRACT = 0x101,
        AND = 0x102,
        OR = 0x103,
        STORE = 0x180,
        FIRST_OPERAND = 0x20,
        RESULT = 0x31,
    };
    uint64_t operands[2] = {0};
    uint64_t result = 0;
    for (size_t i = 1; i < length; i++) {
        uint32_t operation = field(command[i], 20, 31);
        uint32_t to = field(command[i], 10, 19);
        uint32_t from = field(command[i], 0, 9);
        if (operation == LOAD || operation == LOAD_ZERO) {
            operands[to != FIRST_OPERAND] =
                operation == LOAD ? wide(general_register(engine, from)) : 0;
        } else if (operation == ADD || operation == SUBTRACT) {
            result = operation == ADD ? operands[0] + operands[1] : operands[0] - operands[1];
        } else if (operation == AND || operation == OR) {
            result = operation == AND ? operands[0] & operands[1] : operands[0] | operands[1];
        } else if (operation == STORE && from == RESULT) {
            set_general_register(engine, to, result);
        } else {
            refuse(&command[i]);
        }
    }
}

static void change_atomically(struct engine *engine, const uint32_t *command) {
    enum {
        MOVE = 4,
        INCREMENT = 5,
        DECREMENT = 6,
        ADD = 7,
        RESULT_REGISTER = 4,
    };
    uint32_t operation = field(command[0], 8, 12);
    size_t size = flag(command[0], 13) ? DOUBLE_WORD : WORD;
    bool returns = flag(command[0], 16);
    bool has_operand = flag(command[0], 18);
    uint64_t address = address_in(engine, &command[1], flag(command[1], 0));
    // The words of two operands alternate.
    uint64_t operand =
        has_operand ? command[3] | (uint64_t)command[5] << 32 : wide(general_register(engine, 0));
    if (operation == MOVE && !returns) {
        address_space_write(engine->space, address, operand, size);
    } else if (operation == INCREMENT || operation == DECREMENT || operation == ADD) {
        uint64_t term = operation == ADD ? operand : operation == INCREMENT ? 1 : UINT64_MAX;
        uint64_t before = address_space_add(engine->space, address, term, size);
        if (returns) {
            set_general_register(engine, RESULT_REGISTER, before);
        }
    } else {
        refuse(command);
    }
}

static void wait_for_semaphore(struct engine *engine, const uint32_t *command) {
    bool polls_register = flag(command[0], 16);
    uint32_t wanted = flag(command[0], 17) ? *general_register(engine, 0) : command[1];
    uint64_t address = address_in(engine, &command[2], flag(command[0], 18));
    // A register is polled for the end of a cache's flush, and the mock has no caches.
    for (unsigned round = 0; !polls_register && !engine->is_stopped; round++) {
        uint32_t found = read_word(engine, address);
        const bool comparisons[8] = {(found > wanted), found >= wanted, (found < wanted),
                                     found <= wanted,  found == wanted, found != wanted};
        if (comparisons[field(command[0], 12, 14)]) {
            return;
        }
        machine_pause(round);
    }
}

static void end_flush(struct engine *engine, uint32_t write, uint64_t address, uint64_t value) {
    if (write == WRITES_VALUE || write == WRITES_TIME) {
        address_space_write(engine->space, address, write == WRITES_TIME ? ticks_now() : value,
                            DOUBLE_WORD);
    }
}

static void run_control(struct engine *engine, const uint32_t *command, size_t length) {
    uint32_t header = command[0];
    switch (field(header, 23, 28)) {
    case SET_PREDICATE:
        if (field(header, 0, 5) != 0) {
            refuse(command);
        }
        break;
    case MATH:
        calculate(engine, command, length);
        break;
    case SEMAPHORE_WAIT:
        wait_for_semaphore(engine, command);
        break;
    case STORE_DATA:
        address_space_write(engine->space, address_in(engine, &command[1], flag(header, 11)),
                            wide(&command[3]), flag(header, 21) ? DOUBLE_WORD : WORD);
        break;
    case LOAD_REGISTER_IMMEDIATE:
        for (size_t i = 1; i + 1 < length; i += 2) {
            *register_at(engine, command[i]) = command[i + 1];
        }
        break;
    case STORE_REGISTER:
        address_space_write(engine->space, address_in(engine, &command[2], flag(header, 16)),
                            read_register(engine, command[1]), WORD);
        break;
    case FLUSH:
        end_flush(engine, field(header, 14, 15), wide(&command[1]) / DOUBLE_WORD * DOUBLE_WORD,
                  wide(&command[3]));
        break;
    case LOAD_REGISTER_FROM_MEMORY:
        *register_at(engine, command[1]) =
            read_word(engine, address_in(engine, &command[2], flag(header, 16)));
        break;
    case LOAD_REGISTER_FROM_REGISTER:
        *register_at(engine, command[2]) = read_register(engine, command[1]);
        break;
    case ATOMIC:
        change_atomically(engine, command);
        break;
    default:
        // Those of one word are fences, interrupts and padding.
        if (length > 1) {
            refuse(command);
        }
    }
}

static void run_kernel(struct engine *engine, const uint32_t *command, size_t length) {
    enum {
        LOCAL_SIZE = 6,
        GROUP_COUNTS = 7,
        END_WRITE_FROM_END = 13,
    };
    machine_log(1, "kernel: %u x %u x %u groups of %u x %u x %u", command[GROUP_COUNTS],
                command[GROUP_COUNTS + 1], command[GROUP_COUNTS + 2],
                field(command[LOCAL_SIZE], 0, 9) + 1, field(command[LOCAL_SIZE], 10, 19) + 1,
                field(command[LOCAL_SIZE], 20, 29) + 1);
    omitted_commands++;
    uint64_t start = ticks_now();
    if (engine->kernel_input) {
        address_space_read(engine->space, engine->kernel_input, &(char){0}, 1);
    }
    if (machine()->kernel_microseconds) {
        usleep(machine()->kernel_microseconds);
    }
    uint64_t end = ticks_now();
    while (end == start) {
        end = ticks_now();
    }

    const uint32_t *end_write = &command[length - END_WRITE_FROM_END];
    // Here the tiles' slots follow each other without a gap.
    uint64_t slot = flag(command[0], 9) ? *register_at(engine, PARTITION_NUMBER) : 0;
    uint64_t address = wide(&end_write[1]);
    if (field(end_write[0], 0, 1) == WRITES_VALUE) {
        address_space_write(engine->space, address + slot * DOUBLE_WORD, wide(&end_write[3]),
                            DOUBLE_WORD);
    } else if (field(end_write[0], 0, 1) == WRITES_TIME) {
        // Both starts, then both ends. The driver polls the first end, so that is written last.
        size_t size = machine_has_wide_timestamps() ? DOUBLE_WORD : WORD;
        address += slot * 4 * size;
        address_space_write(engine->space, address, start, size);
        address_space_write(engine->space, address + size, start, size);
        address_space_write(engine->space, address + 3 * size, end, size);
        address_space_write(engine->space, address + 2 * size, end, size);
    }
}

// The others set state that only kernels read.
static void run_pipeline(struct engine *engine, const uint32_t *command, size_t length) {
    uint32_t opcode = field(command[0], 16, 31);
    if (opcode == COMPUTE_WALKER) {
        run_kernel(engine, command, length);
    } else if (opcode == PIPE_CONTROL) {
        end_flush(engine, field(command[1], 14, 15),
                  address_in(engine, &command[2], flag(command[0], 14)), wide(&command[4]));
    }
}

static size_t length_of(uint32_t header) {
    const uint32_t single_word_subtype = 1;
    uint32_t type = field(header, 29, 31);
    if ((type == TYPE_CONTROL && field(header, 23, 28) < FIRST_WITH_LENGTH) ||
        (type == TYPE_PIPELINE && field(header, 27, 28) == single_word_subtype)) {
        return 1;
    }
    return field(header, 0, 7) + 2;
}

static bool is_control(uint32_t header, enum control_opcode opcode) {
    return field(header, 29, 31) == TYPE_CONTROL && field(header, 23, 28) == opcode;
}

static void run_command(struct engine *engine, const uint32_t *command, size_t length) {
    switch (field(command[0], 29, 31)) {
    case TYPE_CONTROL:
        run_control(engine, command, length);
        break;
    case TYPE_PIPELINE:
        run_pipeline(engine, command, length);
        break;
    case TYPE_COPY:
        omitted_commands += !copy_engine_run(engine->space, command);
        break;
    case TYPE_BARRIER:
        break;
    default:
        refuse(command);
    }
}

void commands_run(struct engine *engine, uint64_t address) {
    uint32_t command[LONGEST_COMMAND] = {0};
    while (!engine->is_stopped) {
        size_t length = length_of(read_word(engine, address));
        address_space_read(engine->space, address, command, length * WORD);
        machine_log(2, "%#" PRIx64 ": %08" PRIx32 ", %zu words", address, command[0], length);
        address += length * WORD;
        if (is_control(command[0], BATCH_END)) {
            return;
        }
        if (!is_control(command[0], BATCH_START)) {
            run_command(engine, command, length);
        } else if (flag(command[0], 15) || flag(command[0], 18)) {
            refuse(command); // It has a predicate, or its address is in a register.
        } else if (flag(command[0], 22)) {
            commands_run(engine, wide(&command[1])); // A batch of the second level returns.
        } else {
            address = wide(&command[1]);
        }
    }
}
