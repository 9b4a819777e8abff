#include "adapters/core/code/metadata.h"

#include "util/error.h"
#include "util/numbers.h"

#include <string.h>

// A record is this header, the subject's name and a symbol, the last two ending in a zero byte.
struct record {
    enum property {
        REQUIRED_SIZE,
        MAX_SIZE,
        MAX_LINEAR_SIZE,
        REQUIRED_SUB_GROUP_SIZE,
        GLOBAL_SYMBOL,
    } property;
    size_t numbers[3];
};

// An entry's name is its subject's, then one of these.
static const char *const suffixes[] = {
    [REQUIRED_SIZE] = "@reqd_work_group_size",
    [MAX_SIZE] = "@max_work_group_size",
    [MAX_LINEAR_SIZE] = "@max_linear_work_group_size",
    [REQUIRED_SUB_GROUP_SIZE] = "@reqd_sub_group_size",
    [GLOBAL_SYMBOL] = "@global_id_mapping",
};

// A byte array starts with its length in bits, which `size` makes needless.
static bool find_payload(const ur_program_metadata_t *entry, const char **bytes, size_t *size) {
    if (entry->type != UR_PROGRAM_METADATA_TYPE_BYTE_ARRAY || !entry->value.pData ||
        entry->size <= sizeof(uint64_t)) {
        return false;
    }
    *bytes = (const char *)entry->value.pData + sizeof(uint64_t);
    *size = entry->size - sizeof(uint64_t);
    return true;
}

static bool read_sizes(const ur_program_metadata_t *entry, size_t sizes[3]) {
    const char *bytes;
    size_t size;
    uint32_t given[3] = {1, 1, 1};
    if (!find_payload(entry, &bytes, &size) || size > sizeof given || size % sizeof *given != 0) {
        return false;
    }
    memcpy(given, bytes, size);
    for (size_t i = 0; i < COUNT_OF(given); i++) {
        sizes[i] = given[i];
    }
    return given[0] > 0 && given[1] > 0 && given[2] > 0;
}

static bool read_scalar(const ur_program_metadata_t *entry, size_t *number) {
    bool is_wide = entry->type == UR_PROGRAM_METADATA_TYPE_UINT64;
    *number = is_wide ? entry->value.data64 : entry->value.data32;
    return is_wide || entry->type == UR_PROGRAM_METADATA_TYPE_UINT32;
}

static ur_result_t read_entry(struct text *records, const ur_program_metadata_t *entry,
                              const char *suffix, enum property property) {
    struct record record = {.property = property};
    const char *symbol = "";
    size_t symbol_size = 0;
    bool is_valid = property == GLOBAL_SYMBOL ? find_payload(entry, &symbol, &symbol_size)
                    : property == REQUIRED_SIZE || property == MAX_SIZE
                        ? read_sizes(entry, record.numbers)
                        : read_scalar(entry, record.numbers);
    if (!is_valid) {
        return fail(UR_RESULT_ERROR_INVALID_VALUE,
                    "the metadata entry \"%s\" has the wrong type, size or value", entry->pName);
    }
    text_append(records, &record, sizeof record);
    text_append(records, entry->pName, (size_t)(suffix - entry->pName));
    text_append(records, "", 1);
    text_append(records, symbol, strnlen(symbol, symbol_size));
    text_append(records, "", 1);
    return records->failed ? fail_out_of_memory() : UR_RESULT_SUCCESS;
}

ur_result_t metadata_read(struct metadata *metadata, const ur_program_properties_t *properties) {
    for (uint32_t i = 0; properties && i < properties->count; i++) {
        const ur_program_metadata_t *entry = &properties->pMetadatas[i];
        if (!entry->pName) {
            return fail(UR_RESULT_ERROR_INVALID_NULL_POINTER, "metadata entry %u has no name", i);
        }
        const char *suffix = strrchr(entry->pName, '@');
        for (size_t property = 0; suffix && property < COUNT_OF(suffixes); property++) {
            if (strcmp(suffix, suffixes[property]) == 0) {
                TRY(read_entry(&metadata->records, entry, suffix, (enum property)property));
            }
        }
    }
    return UR_RESULT_SUCCESS;
}

ur_result_t metadata_merge(struct metadata *metadata, const struct metadata *other) {
    text_append(&metadata->records, text_string(&other->records), other->records.size);
    return metadata->records.failed ? fail_out_of_memory() : UR_RESULT_SUCCESS;
}

void metadata_deinit(struct metadata *metadata) {
    text_deinit(&metadata->records);
}

// The record's symbol, or null when there is no such record. Fills `numbers` when there is.
static const char *find(const struct metadata *metadata, const char *subject,
                        enum property property, size_t *numbers, size_t number_count) {
    const char *next = text_string(&metadata->records);
    for (const char *end = next + metadata->records.size; next < end;) {
        struct record record;
        memcpy(&record, next, sizeof record);
        const char *name = next + sizeof record;
        const char *symbol = name + strlen(name) + 1;
        if (record.property == property && strcmp(name, subject) == 0) {
            for (size_t i = 0; i < number_count; i++) {
                numbers[i] = record.numbers[i];
            }
            return symbol;
        }
        next = symbol + strlen(symbol) + 1;
    }
    return NULL;
}

struct group_limits metadata_group_limits(const struct metadata *metadata, const char *kernel) {
    struct group_limits limits = {0};
    size_t sub_group_size = 0;
    find(metadata, kernel, REQUIRED_SIZE, limits.required, COUNT_OF(limits.required));
    find(metadata, kernel, MAX_SIZE, limits.max, COUNT_OF(limits.max));
    find(metadata, kernel, MAX_LINEAR_SIZE, &limits.max_linear, 1);
    find(metadata, kernel, REQUIRED_SUB_GROUP_SIZE, &sub_group_size, 1);
    limits.required_sub_group_size = (uint32_t)sub_group_size;
    return limits;
}

const char *metadata_global_symbol(const struct metadata *metadata, const char *name) {
    const char *symbol = find(metadata, name, GLOBAL_SYMBOL, NULL, 0);
    return symbol ? symbol : name;
}
