#include "adapters/opencl/binary.h"

#include "util/elf_file.h"
#include "util/hash.h"
#include "util/numbers.h"

#include <ar.h>
#include <stdlib.h>
#include <string.h>

#define SEAL_MAGIC "YokeCL1"

struct seal {
    char magic[sizeof(SEAL_MAGIC)];
    uint64_t format; // An enum binary_format.
    uint64_t size;
    uint64_t checksum;
};

bool opencl_binary_is_sealed(const struct binary *binary) {
    return binary_starts_with(binary, SEAL_MAGIC, sizeof(SEAL_MAGIC));
}

struct binary opencl_binary_contents(const struct binary *binary) {
    size_t header = opencl_binary_is_sealed(binary) ? sizeof(struct seal) : 0;
    return (struct binary){(const char *)binary->bytes + header, binary->size - header};
}

static bool seal_is_whole(const struct binary *binary, enum binary_format format) {
    struct seal seal;
    if (!bytes_read(binary_bytes(binary), 0, &seal, sizeof(seal))) {
        return false;
    }
    struct binary contents = opencl_binary_contents(binary);
    return seal.format == format && seal.size == contents.size &&
           seal.checksum == hash_bytes(HASH_START, contents.bytes, contents.size);
}

// After its header come the program's files, each run of them behind its size, and then the
// kernels, each starting with a size that counts itself.
static bool pocl_is_whole(const struct binary *binary) {
    enum {
        KERNEL_COUNT_AT = 20,
        FLAGS_AT = 24,
        RUN_COUNT_AT = 32,
        HEADER_SIZE = 77,
        HAS_SIZE_OF_GLOBALS = 2, // A flag for one more word of header.
    };
    uint32_t kernels = 0;
    uint64_t flags = 0;
    uint32_t runs = 0;
    if (!binary_starts_with(binary, "poclbin", sizeof("poclbin")) ||
        !bytes_read(binary_bytes(binary), KERNEL_COUNT_AT, &kernels, sizeof(kernels)) ||
        !bytes_read(binary_bytes(binary), FLAGS_AT, &flags, sizeof(flags)) ||
        !bytes_read(binary_bytes(binary), RUN_COUNT_AT, &runs, sizeof(runs))) {
        return false;
    }
    size_t offset = HEADER_SIZE + (flags & HAS_SIZE_OF_GLOBALS ? sizeof(uint64_t) : 0);
    for (uint64_t i = 0; i < (uint64_t)runs + kernels; i++) {
        uint64_t size = 0;
        if (!bytes_read(binary_bytes(binary), offset, &size, sizeof(size)) ||
            size < (i < runs ? 1 : sizeof(size))) {
            return false;
        }
        offset += i < runs ? sizeof(size) : 0;
        if (!range_fits(offset, size, binary->size)) {
            return false;
        }
        offset += size;
    }
    return offset == binary->size;
}

// The layout of a later version is unknown, so nothing in it counts as damage.
static bool pocl_is_damaged(const struct binary *binary) {
    enum {
        VERSION_AT = 16,
        LAST_KNOWN_VERSION = 12
    };
    uint32_t version = 0;
    return !bytes_read(binary_bytes(binary), VERSION_AT, &version, sizeof(version)) ||
           (version <= LAST_KNOWN_VERSION && !pocl_is_whole(binary));
}

static ur_result_t check(bool is_whole, const struct backend_device *device,
                         const struct binary *binary, const char *kind) {
    return is_whole ? UR_RESULT_SUCCESS
                    : fail(UR_RESULT_ERROR_INVALID_BINARY,
                           "these %zu bytes are no program for %s: they are not %s", binary->size,
                           device->name, kind);
}

ur_result_t backend_check_binary(struct backend_device *device, const struct binary *binary) {
    enum binary_format format = device->platform->binary_format;
    if (opencl_binary_is_sealed(binary)) {
        return check(seal_is_whole(binary, format), device, binary,
                     "an undamaged binary from its driver");
    }
    if (binary_is_spirv(binary)) {
        return device->facts.takes_spirv
                   ? check(binary_is_whole_spirv(binary), device, binary, "a whole SPIR-V module")
                   : fail(UR_RESULT_ERROR_INVALID_BINARY, "%s takes no SPIR-V", device->name);
    }
    switch (format) {
    case BINARY_POCL:
        return check(binary_starts_with(binary, "poclbin", sizeof("poclbin")) &&
                         !pocl_is_damaged(binary),
                     device, binary, "a whole PoCL binary");
    case BINARY_PTX:
        return check(strstr(binary->bytes, ".version") && strstr(binary->bytes, ".target"), device,
                     binary, "PTX");
    case BINARY_ELF:
        break;
    }
    // Code for several Intel GPUs comes as an archive.
    bool is_archive =
        device->facts.type == UR_DEVICE_TYPE_GPU && binary_starts_with(binary, ARMAG, SARMAG);
    return check(is_archive || elf_check(binary_bytes(binary)) == UR_RESULT_SUCCESS, device, binary,
                 "a whole ELF file");
}

// The program's answers have an entry for each device of the context, built or not.
struct binary_lists {
    cl_uint count;
    cl_device_id *devices;
    size_t *sizes;
    unsigned char **binaries;
};

// The count when it is not there. For a sub-device, PoCL lists the device that it is a part of.
static size_t find_entry(const struct binary_lists *lists, cl_device_id id) {
    while (id) {
        for (size_t index = 0; index < lists->count; index++) {
            if (lists->devices[index] == id) {
                return index;
            }
        }
        cl_device_id parent = NULL;
        clGetDeviceInfo(id, CL_DEVICE_PARENT_DEVICE, sizeof(parent), &parent, NULL);
        id = parent;
    }
    return lists->count;
}

// A build serves a device's sub-devices too, and Intel's runtime refuses to skip their binaries.
static ur_result_t read_binary(cl_program program, const struct binary_lists *lists, size_t index,
                               unsigned char *bytes) {
    size_t largest_other = 0;
    for (size_t i = 0; i < lists->count; i++) {
        largest_other = size_max(largest_other, i == index ? 0 : lists->sizes[i]);
    }
    unsigned char *unwanted = malloc(largest_other + 1);
    if (!unwanted) {
        return fail_out_of_memory();
    }
    for (size_t i = 0; i < lists->count; i++) {
        lists->binaries[i] = i == index ? bytes : lists->sizes[i] > 0 ? unwanted : NULL;
    }
    ur_result_t result = CL(clGetProgramInfo, program, CL_PROGRAM_BINARIES,
                            lists->count * sizeof(char *), lists->binaries, NULL);
    free(unwanted);
    return result;
}

static ur_result_t append_sealed(cl_program program, const struct backend_device *device,
                                 const struct binary_lists *lists, struct text *binary) {
    size_t count = lists->count;
    TRY(CL(clGetProgramInfo, program, CL_PROGRAM_DEVICES, count * sizeof(cl_device_id),
           lists->devices, NULL));
    TRY(CL(clGetProgramInfo, program, CL_PROGRAM_BINARY_SIZES, count * sizeof(size_t), lists->sizes,
           NULL));
    size_t index = find_entry(lists, device->id);
    // PoCL 3.1 lists all of the context's devices, but sizes and binaries only for those built.
    if (device->platform->binary_format == BINARY_POCL && index < count &&
        lists->sizes[index] == 0) {
        index = 0;
    }
    if (index == count || lists->sizes[index] == 0) {
        return fail(UR_RESULT_ERROR_INVALID_PROGRAM_EXECUTABLE, "the driver gives no binary for %s",
                    device->name);
    }
    struct seal seal = {SEAL_MAGIC, device->platform->binary_format, lists->sizes[index], 0};
    unsigned char *bytes = text_extend(binary, sizeof(seal) + seal.size);
    if (!bytes) {
        return fail_out_of_memory();
    }
    TRY(read_binary(program, lists, index, bytes + sizeof(seal)));
    // PoCL collects the binary from its cache, and aborts when it is later given a damaged one.
    if (seal.format == BINARY_POCL &&
        pocl_is_damaged(&(struct binary){lists->binaries[index], seal.size})) {
        return fail(UR_RESULT_ERROR_PROGRAM_BUILD_FAILURE,
                    "PoCL gave a damaged binary; if other processes share its cache, give each "
                    "its own POCL_CACHE_DIR");
    }
    seal.checksum = hash_bytes(HASH_START, lists->binaries[index], seal.size);
    memcpy(bytes, &seal, sizeof(seal));
    return UR_RESULT_SUCCESS;
}

ur_result_t opencl_binary_seal(cl_program program, const struct backend_device *device,
                               struct text *binary) {
    struct binary_lists lists = {0};
    TRY(CL(clGetProgramInfo, program, CL_PROGRAM_NUM_DEVICES, sizeof(lists.count), &lists.count,
           NULL));
    lists.devices = calloc(lists.count, sizeof(*lists.devices));
    lists.sizes = calloc(lists.count, sizeof(*lists.sizes));
    lists.binaries = calloc(lists.count, sizeof(*lists.binaries));
    ur_result_t result = lists.devices && lists.sizes && lists.binaries
                             ? append_sealed(program, device, &lists, binary)
                             : fail_out_of_memory();
    free(lists.devices);
    free(lists.sizes);
    free(lists.binaries);
    return result;
}

ur_result_t opencl_binary_export(cl_program program, struct backend_device *device,
                                 struct text *binary) {
    SCOPED_TEXT(sealed);
    TRY(opencl_binary_seal(program, device, &sealed));
    struct binary whole = {sealed.data, sealed.size};
    struct binary bare = opencl_binary_contents(&whole);
    struct binary chosen = backend_check_binary(device, &bare) == UR_RESULT_SUCCESS ? bare : whole;
    text_append(binary, chosen.bytes, chosen.size);
    return UR_RESULT_SUCCESS;
}
