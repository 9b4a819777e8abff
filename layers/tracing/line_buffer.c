#include "layers/tracing/line_buffer.h"

#include "layers/tracing/line_buffer_memory.h"
#include "layers/tracing/output.h"
#include "util/file.h"
#include "util/mutex.h"
#include "util/numbers.h"
#include "util/text.h"

#include <sys/mman.h>

// Held to write a stage out, or to start it again.
static struct mutex lock;
static int file = -1;

int stages_file(void) {
    if (file < 0) {
        file = file_make_private(memfd_create("yoke-timeline", MFD_CLOEXEC));
    }
    return file;
}

// A limit on the size of files holds for one in memory too. A stage past it is not rescued.
static struct stage_memory *create_memory(void) {
    static atomic_size_t count;
    size_t size = sizeof(struct stage_memory);
    off_t offset = (off_t)(count++ * STAGE_STRIDE);
    bool is_shared = file_write_at(file, "", 1, offset + (off_t)size - 1);
    void *pages =
        is_shared ? mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, file, offset)
                  : mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return pages == MAP_FAILED ? NULL : pages;
}

// With the lock. In the other order, lines would be unwritten again for a moment.
static void start_again(struct stage_memory *memory) {
    memory->used = 0;
    memory->written = 0;
}

void stage_open(struct stage *stage) {
    mutex_lock(&lock);
    if (stage->memory) {
        start_again(stage->memory);
    } else {
        stage->memory = create_memory();
    }
    mutex_unlock(&lock);
}

void stage_bypass(const char *lines, size_t size) {
    size_t padded_size = output_is_file() ? align_up(size, STAGE_SIZE) : size;
    struct text padded = {0};
    char *bytes = text_extend(&padded, padded_size);
    if (bytes) {
        memcpy(bytes, lines, size);
        stage_blank(bytes, size, padded_size);
        output_append(bytes, padded_size);
    }
    text_deinit(&padded);
}

// With the lock. `block` is the whole stage, with its unwritten lines before `end` and no others.
static void write_out(struct stage_memory *memory, const char *block, size_t end) {
    output_append_noting(block, output_is_file() ? STAGE_SIZE : end, &memory->destination);
    memory->written = end;
    memory->destination = 0;
}

__attribute__((noinline)) static void empty(struct stage_memory *memory) {
    mutex_lock(&lock);
    stage_blank(memory->bytes, 0, memory->written);
    stage_blank(memory->bytes, memory->used, STAGE_SIZE);
    write_out(memory, memory->bytes, memory->used);
    start_again(memory);
    mutex_unlock(&lock);
}

void stage_add(struct stage *stage, const char *lines, size_t size) {
    struct stage_memory *memory = stage->memory;
    if (!memory || size > STAGE_SIZE) {
        stage_bypass(lines, size);
        return;
    }
    size_t used = atomic_load_explicit(&memory->used, memory_order_relaxed);
    size_t place = used;
    if (place % SMALLEST_PAGE + size > SMALLEST_PAGE) {
        place = align_up(place, SMALLEST_PAGE);
        stage_blank(memory->bytes, used, place);
    }
    if (place + size > STAGE_SIZE) {
        empty(memory);
        place = 0;
    }
    memcpy(memory->bytes + place, lines, size);
    atomic_store_explicit(&memory->used, place + size, memory_order_release);
}

// Its thread may be adding lines meanwhile, so this works on a copy.
void stage_flush(struct stage *stage) {
    static char block[STAGE_SIZE];
    mutex_lock(&lock);
    size_t end = stage->memory ? stage->memory->used : 0;
    if (end > 0 && end > stage->memory->written) {
        stage_copy(stage->memory, end, block);
        write_out(stage->memory, block, end);
    }
    mutex_unlock(&lock);
}
