// Stands in front of the two functions by which a program gives libsycl its device code.
#include "tools/hook/registry.h"

#include <dlfcn.h>
#include <link.h>
#include <stdio.h>

#define REGISTER "__sycl_register_lib"
#define UNREGISTER "__sycl_unregister_lib"

__attribute__((visibility("default"))) void
hook_register(const struct image_list *list) __asm__(REGISTER);
__attribute__((visibility("default"))) void
hook_unregister(const struct image_list *list) __asm__(UNREGISTER);

// The program or library that holds an address. dladdr would search its symbols too.
struct file {
    uintptr_t address;
    const void *headers; // Null when there is no such file.
    const char *path;
};

static int match_file(struct dl_phdr_info *library, size_t size, void *data) {
    (void)size;
    struct file *file = data;
    for (size_t i = 0; i < library->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &library->dlpi_phdr[i];
        if (segment->p_type == PT_LOAD &&
            file->address - (library->dlpi_addr + segment->p_vaddr) < segment->p_memsz) {
            file->headers = library->dlpi_phdr;
            file->path = library->dlpi_name;
            return 1;
        }
    }
    return 0;
}

static int match_libsycl(struct dl_phdr_info *library, size_t size, void *path) {
    (void)size;
    const char *name = basename(library->dlpi_name);
    bool is_libsycl = strncmp(name, "libsycl", strlen("libsycl")) == 0 && !strstr(name, "-jit");
    if (is_libsycl) {
        *(const char **)path = library->dlpi_name;
    }
    return is_libsycl;
}

static bool look_in(void *scope, struct libsycl *libsycl) {
    libsycl->add = dlsym(scope, REGISTER);
    libsycl->remove = dlsym(scope, UNREGISTER);
    return libsycl->add && libsycl->remove;
}

// The program's own scope, whose path is empty, would give the hook again.
static bool look_in_library(const char *path, struct libsycl *libsycl) {
    void *library = path && *path ? dlopen(path, RTLD_LAZY | RTLD_NOLOAD) : NULL;
    if (!library) {
        return false;
    }
    bool is_found = look_in(library, libsycl);
    dlclose(library);
    return is_found;
}

// In the dynamic linker's order. A libsycl that came with a library that was opened RTLD_LOCAL, as
// Python's modules are, is among that library's dependencies, or those of whatever needs it.
static bool find_libsycl(const char *caller, struct libsycl *libsycl) {
    const char *any = NULL;
    bool is_found = look_in(RTLD_NEXT, libsycl) || look_in_library(caller, libsycl) ||
                    (dl_iterate_phdr(match_libsycl, (void *)&any) && look_in_library(any, libsycl));
    (void)dlerror();
    return is_found;
}

void hook_register(const struct image_list *list) {
    struct file file = {.address = (uintptr_t)list};
    dl_iterate_phdr(match_file, &file);
    const void *identity = file.headers ? file.headers : list;
    struct libsycl libsycl;
    if (registry_recall_libsycl(identity, &libsycl) || find_libsycl(file.path, &libsycl)) {
        registry_add(list, identity, libsycl);
    } else {
        fprintf(stderr, "yoke: %s has SYCL kernels, but no libsycl is loaded\n",
                file.path && *file.path ? file.path : "the program");
    }
}

void hook_unregister(const struct image_list *list) {
    struct libsycl libsycl;
    if (!registry_remove(list) && find_libsycl(NULL, &libsycl)) {
        libsycl.remove(list);
    }
}
