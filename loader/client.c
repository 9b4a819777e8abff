#include "loader/client.h"

#include "loader/folders.h"
#include "loader/lifetime.h"
#include "ur_names.h"
#include "util/error.h"

#include <dlfcn.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

atomic_bool client_has_later_release;
static const struct client *_Atomic clients;

static const struct client *find(const void *caller) {
    const struct client *client = clients;
    while (client && (uintptr_t)caller - client->code_start >= client->code_size) {
        client = client->next;
    }
    return client;
}

bool client_has_called(const char *name) {
    const struct client *client = clients;
    while (client && strcmp(client->name, name) != 0) {
        client = client->next;
    }
    return client != NULL;
}

// `code_start` is an address in the segment at first.
static int widen_to_segment(struct dl_phdr_info *library, size_t size, void *data) {
    (void)size;
    struct client *client = data;
    for (size_t i = 0; i < library->dlpi_phnum; i++) {
        const Elf64_Phdr *segment = &library->dlpi_phdr[i];
        uintptr_t start = library->dlpi_addr + segment->p_vaddr;
        if (segment->p_type == PT_LOAD && client->code_start - start < segment->p_memsz) {
            client->code_start = start;
            client->code_size = segment->p_memsz;
            return true;
        }
    }
    return false;
}

static bool is_named(const struct client *client, const char *start) {
    return strncmp(client->name, start, strlen(start)) == 0;
}

// Code that is in no file, as a JIT compiler's, is a client of one address.
static struct client *create(const void *code, const void *namesake) {
    struct client *client = calloc(1, sizeof *client);
    if (client) {
        client->code_start = (uintptr_t)code;
        client->code_size = 1;
        dl_iterate_phdr(widen_to_segment, client);
        Dl_info info;
        snprintf(client->name, sizeof client->name, "%s",
                 dladdr(namesake, &info) ? basename(info.dli_fname) : "the program");
        client->kind = is_named(client, "libsycl")      ? CLIENT_LIBSYCL
                       : is_named(client, "libyoke.so") ? CLIENT_LIBYOKE
                                                        : CLIENT_OTHER;
    }
    return client;
}

static void publish(struct client *client) {
    ASSERT_LOADER_LOCKED();
    client->next = clients;
    clients = client;
    if (client->release != releases) {
        client_has_later_release = true;
    }
}

// Another of Yoke's loaders is no oneAPI's.
static ur_result_t identify_loader(struct client *client) {
    char path[PATH_MAX + sizeof LOADER_SONAME];
    snprintf(path, sizeof path, "%s/" LOADER_SONAME, client->oneapi);
    struct loader_exports exports;
    TRY(release_read_loader(path, &exports));
    client->release = exports.release;
    if (exports.is_yokes) {
        client->oneapi[0] = '\0';
    }
    return client->release || exports.is_yokes
               ? UR_RESULT_SUCCESS
               : release_refuse("%s belongs with %s, whose %zu functions are those of no known "
                                "release",
                                client->name, path, exports.function_count);
}

static ur_result_t identify(const void *caller, struct client *client) {
    TRY(folder_of_displaced_loader(caller, client->kind == CLIENT_LIBSYCL, client->oneapi));
    if (client->oneapi[0]) {
        TRY(identify_loader(client));
    }
    if (client->release) {
        return UR_RESULT_SUCCESS;
    }
    client->release = releases;
    bool is_later = release_libsycl_in(client->name, strlen(client->name)) > releases->libsycl;
    return is_later ? release_refuse("%s does not find a " LOADER_SONAME
                                     " of its own, which would tell its release",
                                     client->name)
                    : UR_RESULT_SUCCESS;
}

// It examines a refused client again, to give the caller the reason.
ur_result_t client_at(const void *caller, const struct client **found) {
    *found = find(caller);
    if (*found && !(*found)->is_refused) {
        return UR_RESULT_SUCCESS;
    }
    *found = NULL;
    struct client *client = create(caller, caller);
    ur_result_t result = client ? identify(caller, client) : fail_out_of_memory();
    if (result != UR_RESULT_SUCCESS) {
        free(client);
        return result;
    }
    publish(client);
    *found = client;
    return UR_RESULT_SUCCESS;
}

static void note_refused(const void *caller) {
    struct client *client = create(caller, caller);
    if (client) {
        client->release = releases;
        client->is_refused = true;
        publish(client);
    }
}

// A library may make calls on a loader that another has started.
const struct release *client_release_at(const void *caller) {
    const struct client *client = find(caller);
    if (UNLIKELY(!client)) {
        loader_lock();
        if (!find(caller) && client_at(caller, &client) == UR_RESULT_ERROR_UNSUPPORTED_VERSION) {
            note_refused(caller);
        }
        loader_unlock();
        client = find(caller);
    }
    return client ? client->release : releases;
}

ur_result_t client_add_gateway(const void *gateway, const void *loader,
                               const struct release *release) {
    struct client *client = create(gateway, loader);
    if (!client) {
        return fail_out_of_memory();
    }
    Dl_info info;
    const char *slash = dladdr(loader, &info) ? strrchr(info.dli_fname, '/') : NULL;
    if (slash) {
        snprintf(client->oneapi, sizeof client->oneapi, "%.*s", (int)(slash - info.dli_fname),
                 info.dli_fname);
    }
    client->release = release;
    publish(client);
    return UR_RESULT_SUCCESS;
}
