#include "spaces/leaks.h"

#include "spaces/debugging.h"
#include "util/list.h"
#include "util/settings.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <yoke/blocks.h>

// It has copies, since the program may unload the code that allocated.
struct leak {
    struct list link;
    const void *start;
    size_t size;
    char place[64];
    char *line;
};

static struct mutex lock;
static struct list leaks = {&leaks, &leaks}; // The newest last.
static pid_t listing_process;                // 0 when nothing is to be listed.
static _Thread_local const void *latest;

static void read_settings(void) {
    listing_process = is_debugging() || setting_boolean(SETTING_YOKE_VALIDATE) ? getpid() : 0;
}

struct leak *leaks_note(const struct allocation *allocation) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, read_settings);
    struct leak *leak = listing_process ? calloc(1, sizeof *leak) : NULL;
    if (leak) {
        leak->start = latest = allocation->start;
        leak->size = allocation->size;
        snprintf(leak->place, sizeof leak->place, "%s",
                 allocation->place == yoke_host() ? "the host" : allocation->place->info.selector);
        SCOPED_LOCK(&lock);
        list_append(&leaks, &leak->link);
    }
    return leak;
}

void leaks_forget(struct leak *leak) {
    if (leak) {
        SCOPED_LOCK(&lock);
        list_remove(&leak->link);
        free(leak->line);
        free(leak);
    }
}

static void label_latest(const char *file, int line) {
    if (!latest) {
        return;
    }
    SCOPED_LOCK(&lock);
    for (struct list *link = leaks.previous; link != &leaks; link = link->previous) {
        struct leak *leak = CONTAINER_OF(link, struct leak, link);
        if (leak->start == latest) {
            if (!leak->line && asprintf(&leak->line, "%s:%d", file, line) < 0) {
                leak->line = NULL;
            }
            break;
        }
    }
    latest = NULL;
}

void *yoke_pointer_made_at_(void *pointer, const char *file, int line) {
    if (pointer) {
        label_latest(file, line);
    }
    return pointer;
}

yoke_status_t yoke_block_made_at_(yoke_status_t status, const char *file, int line) {
    if (status == YOKE_OK) {
        label_latest(file, line);
    }
    return status;
}

static const char *line_of(const struct leak *leak) {
    return leak->line ? leak->line : "an unknown line";
}

static int compare(const void *first, const void *second) {
    const struct leak *a = first;
    const struct leak *b = second;
    int order = strverscmp(line_of(a), line_of(b));
    return order != 0 ? order : strcmp(a->place, b->place);
}

// After the program's exit handlers and destructors, which may still free.
__attribute__((destructor)) static void list_leaks(void) {
    if (listing_process != getpid()) {
        return;
    }
    SCOPED_LOCK(&lock);
    SCOPED_ARRAY struct ARRAY_OF(struct leak) left = {0};
    for (struct list *link = leaks.next; link != &leaks; link = link->next) {
        ARRAY_PUSH(&left, *CONTAINER_OF(link, struct leak, link));
    }
    if (left.count == 0) {
        return;
    }
    qsort(left.items, left.count, sizeof *left.items, compare);
    fprintf(stderr, "libyoke: allocations that were never freed: %zu\n", left.count);
    for (size_t first = 0, end = 0; first < left.count; first = end) {
        size_t bytes = 0;
        while (end < left.count && compare(&left.items[first], &left.items[end]) == 0) {
            bytes += left.items[end++].size;
        }
        fprintf(stderr, "    %s: %zu x memory of %s, %zu bytes in all\n",
                line_of(&left.items[first]), end - first, left.items[first].place, bytes);
    }
}
