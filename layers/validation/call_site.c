#include "layers/validation/call_site.h"

#include "layers/validation/sycl_location.h"
#include "layers/validation/symbols.h"
#include "util/hash_table.h"
#include "util/settings.h"

#include <dlfcn.h>
#include <execinfo.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_FRAMES = 64,
};

struct site {
    struct hash_entry entry;
    const char *call;
    const char *file; // From the client's callback, like the next two. Empty when it gave none.
    const char *function;
    uint32_t line;
    uint32_t frame_count;
    void *const *frames;
};

static const struct hash_table sites = FIXED_HASH_TABLE(12);

static struct {
    ur_code_location_callback_t locate;
    void *locate_data;
    bool keeps_stacks;
    struct segment loader;
    struct segment gateway;
    struct segment libyoke;
    struct segment sycl;
} client;

// libsycl always gives a callback, and the code around that has the name of a type that SYCL's ABI
// fixes, for the sake of exceptions. Neither renaming, static linking nor stripping removes it.
static bool is_in_sycl(uintptr_t address) {
    return library_has_string(address, "N4sycl3_V19exceptionE");
}

// Who calls another loader cannot be seen from here.
bool client_is_sycl(const struct layer_request *request) {
    return request->oneapi_loader || is_in_sycl((uintptr_t)request->code_location);
}

void sites_start(const struct layer_request *request) {
    client.locate = request->code_location;
    client.locate_data = request->code_location_data;
    client.keeps_stacks = setting_boolean(SETTING_YOKE_VALIDATE_STACKS);
    client.loader = segment_around((uintptr_t)sites_start);
    client.gateway = segment_around((uintptr_t)request->gateway);
    client.libyoke = segment_around((uintptr_t)dlsym(RTLD_DEFAULT, "yoke_alloc"));
    // Frames of a libsycl that is linked into the program cannot be told from the program's.
    uintptr_t address =
        client.locate ? (uintptr_t)client.locate : (uintptr_t)request->oneapi_loader;
    struct segment around = segment_around(address);
    client.sycl = around.path[0] && is_in_sycl(address) ? around : (struct segment){0};
    if (!client.locate && client.sycl.path) {
        client.locate = sycl_location_open(client.sycl.path);
    }
}

static bool is_yokes(const void *code) {
    return segment_contains(&client.loader, code) || segment_contains(&client.gateway, code);
}

// The libraries that call for a program, whose own call says more.
static bool is_in_runtime(const void *code) {
    return segment_contains(&client.sycl, code) || segment_contains(&client.libyoke, code);
}

static bool is_same(const struct site *a, const struct site *b) {
    return a->call == b->call && a->line == b->line && a->frame_count == b->frame_count &&
           memcmp(a->frames, b->frames, a->frame_count * sizeof *a->frames) == 0 &&
           strcmp(a->file, b->file) == 0 && strcmp(a->function, b->function) == 0;
}

// The client's strings are copied, because libsycl builds some of them at run time.
static struct site *duplicate(const struct site *site) {
    size_t frames_size = site->frame_count * sizeof *site->frames;
    size_t file_size = strlen(site->file) + 1;
    size_t function_size = strlen(site->function) + 1;
    struct site *copy = malloc(sizeof *copy + frames_size + file_size + function_size);
    if (copy) {
        char *rest = (char *)(copy + 1);
        *copy = *site;
        copy->frames = memcpy(rest, site->frames, frames_size);
        copy->file = memcpy(rest + frames_size, site->file, file_size);
        copy->function = memcpy(rest + frames_size + file_size, site->function, function_size);
    }
    return copy;
}

static const struct site *intern(const struct site *wanted) {
    uint64_t hash = ((uintptr_t)wanted->call + wanted->line) * POINTER_HASH_FACTOR;
    for (uint32_t i = 0; i < wanted->frame_count; i++) {
        hash = (hash + (uintptr_t)wanted->frames[i]) * POINTER_HASH_FACTOR;
    }
    // Sites that have one hash take the keys after it.
    for (;; hash++) {
        struct hash_entry *entry = hash_table_find(&sites, (const void *)hash);
        if (!entry) {
            struct site *copy = duplicate(wanted);
            if (!copy) {
                return NULL;
            }
            copy->entry.key = (const void *)hash;
            entry = hash_table_add(&sites, &copy->entry);
            if (entry == &copy->entry) {
                return copy;
            }
            free(copy);
        }
        if (is_same((const struct site *)entry, wanted)) {
            return (const struct site *)entry;
        }
    }
}

// Fills `frames`, and points the site at those of the client.
static void walk_stack(const struct call *call, void **frames, struct site *site) {
    size_t count = (size_t)backtrace(frames, MAX_FRAMES);
    size_t first = 0;
    while (first < count && frames[first] != call->caller) {
        first++;
    }
    while (first < count && is_yokes(frames[first])) {
        first++;
    }
    size_t outside = first;
    while (outside < count && is_in_runtime(frames[outside])) {
        outside++;
    }
    first = outside < count ? outside : first;
    if (first < count) {
        site->frames = frames + first;
        site->frame_count = client.keeps_stacks ? (uint32_t)(count - first) : 1;
    }
}

const struct site *site_of(const struct call *call, enum site_effort effort) {
    void *frames[MAX_FRAMES];
    void *caller = (void *)call->caller;
    struct site site = {.call = call->name, .file = "", .function = "", .frames = &caller};
    if (client.locate) {
        ur_code_location_t location = client.locate(client.locate_data);
        if (location.sourceFile && location.sourceFile[0]) {
            site.file = location.sourceFile;
            site.function = location.functionName ? location.functionName : "";
            site.line = location.lineNumber;
        }
    }
    site.frame_count = site.file[0] == '\0';
    // The caller is the loader when another layer is in front, or the entry point did not jump.
    bool is_hidden = is_yokes(caller) || (effort == SITE_THOROUGH && is_in_runtime(caller));
    if (client.keeps_stacks || (site.frame_count > 0 && is_hidden)) {
        walk_stack(call, frames, &site);
    }
    return intern(&site);
}

const char *site_call(const struct site *site) {
    return site->call;
}

void site_describe(struct text *text, const struct site *site) {
    uint32_t frame = 0;
    if (site->file[0] == '\0') {
        symbols_describe(text, site->frames[frame++]);
    } else if (site->function[0] == '\0') {
        text_format(text, "%s:%u", site->file, site->line);
    } else {
        text_format(text, "%s (%s:%u)", site->function, site->file, site->line);
    }
    for (; frame < site->frame_count; frame++) {
        text_add(text, "\n        from ");
        symbols_describe(text, site->frames[frame]);
    }
}
