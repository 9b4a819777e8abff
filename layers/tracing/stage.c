#include "layers/tracing/stage.h"

#include "layers/tracing/output.h"
#include "util/numbers.h"
#include "util/text.h"

#include <string.h>
#include <sys/mman.h>

// A multiple of every page size. The file grows in whole, aligned stages, which the kernel takes a
// third faster than others.
#define STAGE_SIZE ((size_t)64 << 10)
// The kernel ends the write of a killed process between pages, so no line crosses from one to the
// next.
#define SMALLEST_PAGE ((size_t)4096)

static char blank[STAGE_SIZE];

void stage_prepare(void) {
    memset(blank, ' ', sizeof blank);
    for (size_t end = SMALLEST_PAGE; end <= sizeof blank; end += SMALLEST_PAGE) {
        blank[end - 1] = '\n';
    }
}

static void stage_close(struct stage *stage) {
    if (stage->bytes) {
        munmap(stage->bytes, STAGE_SIZE);
    }
    stage->bytes = NULL;
    stage->used = 0;
}

void stage_open(struct stage *stage) {
    stage_close(stage);
    stage->bytes =
        output_is_file() ? output_append_mapped(blank, STAGE_SIZE, &stage->offset) : NULL;
    stage->is_in_file = stage->bytes != NULL;
    if (!stage->is_in_file) {
        void *pages =
            mmap(NULL, STAGE_SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        stage->bytes = pages == MAP_FAILED ? NULL : memcpy(pages, blank, STAGE_SIZE);
    }
}

void stage_bypass(const char *lines, size_t size) {
    struct text padded = {0};
    text_append(&padded, lines, size);
    if (output_is_file()) {
        size_t padding = align_up(size, STAGE_SIZE) - size;
        text_append(&padded, blank + STAGE_SIZE - padding, padding);
    }
    if (!padded.failed) {
        output_append(padded.data, padded.size);
    }
    text_finish(&padded);
}

static bool empty(struct stage *stage) {
    if (!output_append(stage->bytes, STAGE_SIZE)) {
        return false;
    }
    stage->used = 0;
    if (stage->is_in_file) {
        return output_overwrite(blank, STAGE_SIZE, stage->offset);
    }
    memcpy(stage->bytes, blank, STAGE_SIZE);
    return true;
}

void stage_add(struct stage *stage, const char *lines, size_t size) {
    if (!stage->bytes) {
        return;
    }
    if (size > STAGE_SIZE) {
        stage_bypass(lines, size);
        return;
    }
    size_t place = atomic_load_explicit(&stage->used, memory_order_relaxed);
    if (place % SMALLEST_PAGE + size > SMALLEST_PAGE) {
        place = align_up(place, SMALLEST_PAGE);
    }
    if (place + size > STAGE_SIZE) {
        if (!empty(stage)) {
            return;
        }
        place = 0;
    }
    memcpy(stage->bytes + place, lines, size);
    atomic_store_explicit(&stage->used, place + size, memory_order_release);
}

void stage_flush(struct stage *stage) {
    if (stage->bytes && !stage->is_in_file) {
        stage_bypass(stage->bytes, stage->used);
    }
}
