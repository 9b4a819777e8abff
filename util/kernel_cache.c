#include "util/kernel_cache.h"

#include "util/array.h"
#include "util/file.h"
#include "util/hash.h"
#include "util/log.h"
#include "util/settings.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

// In the folder's name too, so that releases with different formats do not evict each other.
#define FORMAT_VERSION 1
#define DRAFT_PREFIX "draft-"
// An entry's time is that of its last use, to within this. Thousands of ranks may read it at once.
#define USE_PRECISION_SECONDS 3600

// An entry is this header, the key, and the value.
struct header {
    char magic[4];
    uint32_t version;
    uint64_t key_size;
    uint64_t value_size;
    uint64_t checksum;
};

struct entry_name {
    char string[24];
};

static struct header header_for(const struct text *key, const void *value, size_t value_size) {
    return (struct header){
        .magic = {'Y', 'O', 'K', 'E'},
        .version = FORMAT_VERSION,
        .key_size = key->size,
        .value_size = value_size,
        .checksum = hash_bytes(HASH_START, value, value_size),
    };
}

static struct entry_name name_for(const char *prefix, uint64_t number) {
    struct entry_name name;
    snprintf(name.string, sizeof name.string, "%s%016" PRIx64, prefix, number);
    return name;
}

static struct entry_name name_of_entry(const struct text *key) {
    return name_for("", hash_bytes(HASH_START, key->data, key->size));
}

// Entries are loaded as code, so nobody else may have been able to write them.
static bool is_private(int descriptor, mode_t kind) {
    struct stat status;
    return fstat(descriptor, &status) == 0 && (status.st_mode & S_IFMT) == kind &&
           status.st_uid == geteuid() && !(status.st_mode & (S_IWGRP | S_IWOTH));
}

static bool find_folder(struct text *path) {
    const char *chosen = setting_text(SETTING_YOKE_KERNEL_CACHE_DIR);
    const char *caches = secure_getenv("XDG_CACHE_HOME");
    const char *home = secure_getenv("HOME");
    bool has_home = home && home[0] == '/';
    if (has_home && strncmp(chosen, "~/", 2) == 0) {
        text_format(path, "%s%s", home, chosen + 1);
    } else if (*chosen) {
        text_add(path, chosen);
    } else if (caches && caches[0] == '/') {
        text_format(path, "%s/yoke", caches);
    } else if (has_home) {
        text_format(path, "%s/.cache/yoke", home);
    } else {
        return false;
    }
    text_format(path, "/kernels-v%d", FORMAT_VERSION);
    return !path->failed;
}

// Failures show when the folder is opened.
static void make_folders(char *path) {
    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(path, 0700);
        *slash = '/';
    }
    mkdir(path, 0700);
}

// Everything else goes through this descriptor, so the folder cannot be swapped after its check.
static int open_folder(bool create) {
    SCOPED_TEXT(path);
    int folder = -1;
    if (setting_boolean(SETTING_YOKE_KERNEL_CACHE) && find_folder(&path)) {
        if (create) {
            make_folders(path.data);
        }
        folder = open(path.data, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
        if (folder < 0) {
            log_info("no kernel cache at %s: %s", path.data, strerror(errno));
        } else if (!is_private(folder, S_IFDIR)) {
            setting_complain(SETTING_YOKE_KERNEL_CACHE_DIR,
                             "not using %s, which another user owns or can write to", path.data);
            close(folder);
            folder = -1;
        }
    }
    return folder;
}

static bool unpack(const struct text *entry, const struct text *key, struct text *value) {
    size_t value_offset = sizeof(struct header) + key->size;
    if (entry->size < value_offset || !entry->data) {
        return false;
    }
    const char *stored_value = entry->data + value_offset;
    struct header expected = header_for(key, stored_value, entry->size - value_offset);
    if (memcmp(entry->data, &expected, sizeof expected) != 0 ||
        memcmp(entry->data + sizeof expected, text_string(key), key->size) != 0) {
        return false;
    }
    text_append(value, stored_value, expected.value_size);
    if (value->failed) {
        text_deinit(value);
        return false;
    }
    return true;
}

static void note_use(int file) {
    struct stat status;
    if (fstat(file, &status) == 0 && time(NULL) - status.st_mtime > USE_PRECISION_SECONDS) {
        futimens(file, NULL);
    }
}

bool kernel_cache_load(const struct text *key, struct text *value) {
    int folder = key->failed ? -1 : open_folder(false);
    if (folder < 0) {
        return false;
    }
    struct entry_name name = name_of_entry(key);
    int file = openat(folder, name.string, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    close(folder);
    if (file < 0) {
        return false;
    }
    SCOPED_TEXT(entry);
    bool hit =
        is_private(file, S_IFREG) && file_read_all(file, &entry) && unpack(&entry, key, value);
    log_debug("kernel cache entry %s is %s", name.string, hit ? "used" : "not usable");
    if (hit) {
        note_use(file);
    }
    close(file);
    return hit;
}

// Readers see the old entry or the new one, never a part. There is no fsync: the checksum catches
// what a crash leaves behind.
static bool write_entry(int folder, const struct text *key, const struct text *value) {
    // Process ids repeat between the machines that share a file system.
    uint64_t unique = 0;
    if (getrandom(&unique, sizeof unique, 0) != sizeof unique) {
        return false;
    }
    struct entry_name draft = name_for(DRAFT_PREFIX, unique);
    int file = openat(folder, draft.string, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (file < 0) {
        return false;
    }
    struct header header = header_for(key, value->data, value->size);
    bool written = file_write_all(file, &header, sizeof header) &&
                   file_write_all(file, key->data, key->size) &&
                   file_write_all(file, value->data, value->size);
    written = close(file) == 0 && written;
    struct entry_name name = name_of_entry(key);
    if (written && renameat(folder, draft.string, folder, name.string) == 0) {
        return true;
    }
    int cause = errno;
    unlinkat(folder, draft.string, 0);
    errno = cause;
    return false;
}

struct stored_file {
    struct entry_name name;
    uint64_t size;
    struct timespec used;
};

struct stored_files ARRAY_OF(struct stored_file);

// Drafts count too, since a process that was killed leaves one.
static bool is_own_name(const char *name) {
    name += strncmp(name, DRAFT_PREFIX, strlen(DRAFT_PREFIX)) == 0 ? strlen(DRAFT_PREFIX) : 0;
    size_t digits = strspn(name, "0123456789abcdef");
    return digits == 2 * sizeof(uint64_t) && name[digits] == '\0';
}

// Returns their size.
static uint64_t list_files(DIR *folder, struct stored_files *files) {
    uint64_t total = 0;
    for (const struct dirent *found; (found = readdir(folder));) {
        struct stat status;
        if (is_own_name(found->d_name) &&
            fstatat(dirfd(folder), found->d_name, &status, AT_SYMLINK_NOFOLLOW) == 0) {
            struct stored_file file = {.size = (uint64_t)status.st_size, .used = status.st_mtim};
            memcpy(file.name.string, found->d_name, strlen(found->d_name));
            ARRAY_PUSH(files, file);
            total += file.size;
        }
    }
    return total;
}

static int compare_uses(const void *first, const void *second) {
    struct timespec a = ((const struct stored_file *)first)->used;
    struct timespec b = ((const struct stored_file *)second)->used;
    return a.tv_sec != b.tv_sec ? (a.tv_sec < b.tv_sec ? -1 : 1) : (int)(a.tv_nsec - b.tv_nsec);
}

// Processes that do this together remove the same files, and a reader keeps one that it has opened.
static void shrink_to(DIR *folder, uint64_t limit) {
    SCOPED_ARRAY struct stored_files files = {0};
    uint64_t total = list_files(folder, &files);
    if (total > limit && files.items && !files.failed) {
        qsort(files.items, files.count, sizeof *files.items, compare_uses);
        ARRAY_FOR_EACH(file, &files) {
            if (total > limit) {
                unlinkat(dirfd(folder), file->name.string, 0);
                total -= file->size;
            }
        }
    }
}

void kernel_cache_store(const struct text *key, const struct text *value) {
    uint64_t limit = setting_number(SETTING_YOKE_KERNEL_CACHE_SIZE);
    uint64_t size = sizeof(struct header) + key->size + value->size;
    int folder = key->failed || value->failed || size > limit ? -1 : open_folder(true);
    if (folder < 0) {
        return;
    }
    DIR *listing = fdopendir(folder);
    if (!listing) {
        close(folder);
        return;
    }
    shrink_to(listing, limit - size);
    if (!write_entry(folder, key, value)) {
        log_info("cannot add to the kernel cache: %s", strerror(errno));
    }
    closedir(listing);
}
