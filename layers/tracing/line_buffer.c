#include "layers/tracing/line_buffer.h"

#include "layers/tracing/line_buffer_memory.h"
#include "layers/tracing/output.h"
#include "util/file.h"
#include "util/mutex.h"
#include "util/numbers.h"
#include "util/text.h"

#include <sys/mman.h>

// Held to write a buffer out, or to start it again.
static struct mutex lock;
static int file = -1;

int line_buffers_file(void) {
    if (file < 0) {
        file = file_make_private(memfd_create("yoke-timeline", MFD_CLOEXEC));
    }
    return file;
}

// A limit on the size of files holds for one in memory too. A buffer past it is lost in a crash.
static struct line_buffer_memory *create_memory(void) {
    static atomic_size_t count;
    size_t size = sizeof(struct line_buffer_memory);
    off_t offset = (off_t)(count++ * LINE_BUFFER_STRIDE);
    bool is_shared = file_write_at(file, "", 1, offset + (off_t)size - 1);
    void *pages =
        is_shared ? mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, file, offset)
                  : mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return pages == MAP_FAILED ? NULL : pages;
}

// In the other order, lines would be unwritten again for a moment.
static void start_again(struct line_buffer_memory *memory) {
    ASSERT_LOCKED(&lock);
    memory->used = 0;
    memory->written = 0;
}

void line_buffer_open(struct line_buffer *buffer) {
    mutex_lock(&lock);
    if (buffer->memory) {
        start_again(buffer->memory);
    } else {
        buffer->memory = create_memory();
    }
    mutex_unlock(&lock);
}

void line_buffer_bypass(const char *lines, size_t size) {
    size_t padded_size = output_is_file() ? align_up(size, LINE_BUFFER_SIZE) : size;
    struct text padded = {0};
    char *bytes = text_extend(&padded, padded_size);
    if (bytes) {
        memcpy(bytes, lines, size);
        line_buffer_blank(bytes, size, padded_size);
        output_append(bytes, padded_size);
    }
    text_deinit(&padded);
}

// `block` is the whole buffer, with its unwritten lines before `end` and no others.
static void write_out(struct line_buffer_memory *memory, const char *block, size_t end) {
    ASSERT_LOCKED(&lock);
    output_append_noting(block, output_is_file() ? LINE_BUFFER_SIZE : end, &memory->destination);
    memory->written = end;
    memory->destination = 0;
}

__attribute__((noinline)) static void empty(struct line_buffer_memory *memory) {
    mutex_lock(&lock);
    line_buffer_blank(memory->bytes, 0, memory->written);
    line_buffer_blank(memory->bytes, memory->used, LINE_BUFFER_SIZE);
    write_out(memory, memory->bytes, memory->used);
    start_again(memory);
    mutex_unlock(&lock);
}

void line_buffer_add(struct line_buffer *buffer, const char *lines, size_t size) {
    struct line_buffer_memory *memory = buffer->memory;
    if (!memory || size > LINE_BUFFER_SIZE) {
        line_buffer_bypass(lines, size);
        return;
    }
    size_t used = atomic_load_explicit(&memory->used, memory_order_relaxed);
    size_t place = used;
    if (place % SMALLEST_PAGE + size > SMALLEST_PAGE) {
        place = align_up(place, SMALLEST_PAGE);
        line_buffer_blank(memory->bytes, used, place);
    }
    if (place + size > LINE_BUFFER_SIZE) {
        empty(memory);
        place = 0;
    }
    memcpy(memory->bytes + place, lines, size);
    atomic_store_explicit(&memory->used, place + size, memory_order_release);
}

// Its thread may be adding lines meanwhile, so this works on a copy.
void line_buffer_flush(struct line_buffer *buffer) {
    static char block[LINE_BUFFER_SIZE];
    mutex_lock(&lock);
    size_t end = buffer->memory ? buffer->memory->used : 0;
    if (end > 0 && end > buffer->memory->written) {
        line_buffer_copy(buffer->memory, end, block);
        write_out(buffer->memory, block, end);
    }
    mutex_unlock(&lock);
}
