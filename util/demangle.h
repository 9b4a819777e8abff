// The readable form of a C++ name. Thread-safe.
#ifndef YOKE_UTIL_DEMANGLE_H
#define YOKE_UTIL_DEMANGLE_H

#include <dlfcn.h>
#include <stddef.h>

// For the caller to free, or null. A program that has C++ names has the demangler too.
static inline char *demangle(const char *name) {
    char *(*function)(const char *, char *, size_t *, int *) =
        dlsym(RTLD_DEFAULT, "__cxa_demangle");
    return function ? function(name, NULL, NULL, &(int){0}) : NULL;
}

#endif
