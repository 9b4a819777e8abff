#include "tools/hook/registry.h"

#include "tools/hook/contents.h"
#include "tools/hook/relabel.h"
#include "util/list.h"
#include "util/mutex.h"
#include "util/selector.h"
#include "util/settings.h"

static const struct {
    ur_backend_t backend;
    const char *target;
} gpus[] = {{UR_BACKEND_CUDA, "nvptx64"}, {UR_BACKEND_HIP, "amdgcn"}};

enum {
    GPU_COUNT = COUNT_OF(gpus)
};

struct registration {
    struct list link;
    const struct image_list *original;
    const void *file;
    struct libsycl libsycl;
    bool is_replaced;
    bool has_spirv;
    bool has_native_code[GPU_COUNT];
    struct relabelled copies[GPU_COUNT]; // Empty where there is none.
    struct ARRAY_OF(const struct image_head *) exporters;
};

// Never held while libsycl or the dynamic linker is called, which have locks of their own.
static struct mutex lock;
static struct list registrations = LIST_INITIALIZER(registrations);
// For each backend, how many of them have native code. oneMKL has 1,800 lists and none.
static size_t native_counts[GPU_COUNT];

#define REGISTRATION(pointer) CONTAINER_OF(pointer, struct registration, link)

static bool holds(const struct registration *registration, const struct image_head *image) {
    const struct image_list *list = registration->original;
    return registration->has_spirv &&
           (uintptr_t)image - (uintptr_t)list->images < list->count * image_size(list->images);
}

// Two libraries may each have their own version of a function.
static const struct image_head *find_exporter(const struct image_head *importer,
                                              const char *symbol) {
    ASSERT_LOCKED(&lock);
    const void *own_file = NULL;
    LIST_FOR_EACH(link, &registrations) {
        own_file = holds(REGISTRATION(link), importer) ? REGISTRATION(link)->file : own_file;
    }
    const struct image_head *first = NULL;
    LIST_FOR_EACH(link, &registrations) {
        ARRAY_FOR_EACH(image, &REGISTRATION(link)->exporters) {
            if (set_find(image_find_set(*image, SET_EXPORTS), symbol)) {
                if (REGISTRATION(link)->file == own_file) {
                    return *image;
                }
                first = first ? first : *image;
            }
        }
    }
    return first;
}

static bool read_image(const void *source, struct sycl_image *contents) {
    SCOPED_LOCK(&lock);
    return contents_read(source, find_exporter, contents);
}

static void survey(struct registration *registration) {
    const struct image_list *list = registration->original;
    for (size_t i = 0; i < list->count; i++) {
        const struct image_head *image = list_image(list, i);
        registration->has_spirv |= image_is_relabelled(image);
        if (image_is_exporter(image)) {
            ARRAY_PUSH(&registration->exporters, image);
        }
        for (size_t gpu = 0; gpu < GPU_COUNT; gpu++) {
            registration->has_native_code[gpu] |= strcmp(image->target, gpus[gpu].target) == 0;
        }
    }
}

static bool has_native_code(const void *file, size_t gpu) {
    ASSERT_LOCKED(&lock);
    if (native_counts[gpu] == 0) {
        return false;
    }
    LIST_FOR_EACH(link, &registrations) {
        if (REGISTRATION(link)->file == file && REGISTRATION(link)->has_native_code[gpu]) {
            return true;
        }
    }
    return false;
}

// A file has a list for each target, in any order.
static void withdraw_copies(const void *file, size_t gpu) {
    ASSERT_LOCKED(&lock);
    LIST_FOR_EACH(link, &registrations) {
        if (REGISTRATION(link)->file == file) {
            relabelled_withdraw(&REGISTRATION(link)->copies[gpu]);
        }
    }
}

// libsycl prefers a device that it has code for, so a copy for a backend that the user has not
// named could move the default device.
static void make_copies(struct registration *registration, const struct selector *selector) {
    ASSERT_LOCKED(&lock);
    bool needs_original = selector_may_take(selector, UR_BACKEND_OPENCL) ||
                          selector_may_take(selector, UR_BACKEND_LEVEL_ZERO);
    for (size_t gpu = 0; gpu < GPU_COUNT; gpu++) {
        if (!selector_names(selector, gpus[gpu].backend)) {
            continue;
        }
        if (registration->has_native_code[gpu]) {
            withdraw_copies(registration->file, gpu);
        } else if (registration->has_spirv && !has_native_code(registration->file, gpu)) {
            struct relabel_request request = {
                .target = gpus[gpu].target,
                .replaces_original = !needs_original && !registration->is_replaced,
                .read = read_image,
            };
            bool is_made = relabel(registration->original, &request, &registration->copies[gpu]);
            registration->is_replaced |= is_made && request.replaces_original;
        }
    }
}

static void pass_on(const struct registration *registration,
                    void (*function)(const struct image_list *)) {
    if (!registration->is_replaced) {
        function(registration->original);
    }
    for (size_t gpu = 0; gpu < GPU_COUNT; gpu++) {
        if (registration->copies[gpu].list.count > 0) {
            function(&registration->copies[gpu].list);
        }
    }
}

void registry_add(const struct image_list *list, const void *file, struct libsycl libsycl) {
    struct registration *registration = calloc(1, sizeof *registration);
    if (!registration) {
        libsycl.add(list);
        return;
    }
    *registration = (struct registration){.original = list, .file = file, .libsycl = libsycl};
    if (list_is_understood(list)) {
        survey(registration);
    }
    struct selector selector;
    bool has_selector = selector_parse(setting_text(SETTING_ONEAPI_DEVICE_SELECTOR), &selector) ==
                        UR_RESULT_SUCCESS;
    mutex_lock(&lock);
    if (has_selector) {
        make_copies(registration, &selector);
    }
    list_append(&registrations, &registration->link);
    for (size_t gpu = 0; gpu < GPU_COUNT; gpu++) {
        native_counts[gpu] += registration->has_native_code[gpu];
    }
    mutex_unlock(&lock);
    pass_on(registration, libsycl.add);
}

// Lists mostly go in the opposite order to how they came.
static struct registration *take(const struct image_list *list) {
    SCOPED_LOCK(&lock);
    for (struct list *link = registrations.previous; link != &registrations;
         link = link->previous) {
        if (REGISTRATION(link)->original == list) {
            list_remove(link);
            for (size_t gpu = 0; gpu < GPU_COUNT; gpu++) {
                native_counts[gpu] -= REGISTRATION(link)->has_native_code[gpu];
            }
            return REGISTRATION(link);
        }
    }
    return NULL;
}

bool registry_remove(const struct image_list *list) {
    struct registration *registration = take(list);
    if (!registration) {
        return false;
    }
    pass_on(registration, registration->libsycl.remove);
    for (size_t gpu = 0; gpu < GPU_COUNT; gpu++) {
        relabelled_deinit(&registration->copies[gpu]);
    }
    ARRAY_DEINIT(&registration->exporters);
    free(registration);
    return true;
}

bool registry_recall_libsycl(const void *file, struct libsycl *libsycl) {
    SCOPED_LOCK(&lock);
    if (list_is_empty(&registrations) || REGISTRATION(registrations.previous)->file != file) {
        return false;
    }
    *libsycl = REGISTRATION(registrations.previous)->libsycl;
    return true;
}
