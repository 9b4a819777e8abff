#include "test/rigs/intel/mock/query.h"

#include "test/rigs/intel/mock/buffer.h"
#include "test/rigs/intel/mock/machine.h"
#include "util/numbers.h"
#include "util/text.h"

#include <errno.h>
#include <string.h>

enum {
    TILE_PAGE_SIZE = 65536,
    HIGHEST_QUEUE_PRIORITY = 2,
    L3_BANKS = 16,
    NARROW_TIMESTAMP_BITS = 36,
};

// The keys of the firmware's table.
enum {
    KEY_SLICES = 1,
    KEY_CORES = 2,
    KEY_UNITS_PER_CORE = 3,
    KEY_MEMORY_CHANNELS = 10,
    KEY_MEMORY_TYPE = 11,
    KEY_THREADS_PER_UNIT = 15,
    KEY_RENDER_ENGINES = 23,
    KEY_COMPUTE_ENGINES = 24,
    KEY_SAVED_STATE_MIB = 62,
    KEY_L3_BANK_KIB = 64,
    KEY_LOCAL_MEMORY_KIB = 65,
};

#define APPEND(answer, type, ...) text_append(answer, &(type){__VA_ARGS__}, sizeof(type))

static void add_config(struct text *answer, const struct model *model) {
    const uint64_t values[] = {
        [DRM_XE_QUERY_CONFIG_REV_AND_DEVICE_ID] = model->pci_revision << 16 | model->pci_device,
        [DRM_XE_QUERY_CONFIG_FLAGS] = model->memory_size ? DRM_XE_QUERY_CONFIG_FLAG_HAS_VRAM : 0,
        [DRM_XE_QUERY_CONFIG_MIN_ALIGNMENT] = model->memory_size ? TILE_PAGE_SIZE : HOST_PAGE_SIZE,
        [DRM_XE_QUERY_CONFIG_VA_BITS] = model->address_bits,
        [DRM_XE_QUERY_CONFIG_MAX_EXEC_QUEUE_PRIORITY] = HIGHEST_QUEUE_PRIORITY,
    };
    APPEND(answer, struct drm_xe_query_config, .num_params = COUNT_OF(values));
    text_append(answer, values, sizeof values);
}

static void add_firmware_table(struct text *answer, const struct model *model) {
    // Key, number of values, value.
    const uint32_t entries[][3] = {
        {KEY_SLICES, 1, model->slices},
        {KEY_CORES, 1, model->cores},
        {KEY_UNITS_PER_CORE, 1, model->units_per_core},
        {KEY_MEMORY_CHANNELS, 1, 8},
        {KEY_MEMORY_TYPE, 1, model->memory_type},
        {KEY_THREADS_PER_UNIT, 1, 8},
        {KEY_RENDER_ENGINES, 1, 1},
        {KEY_COMPUTE_ENGINES, 1, 1},
        {KEY_SAVED_STATE_MIB, 1, 16},
        {KEY_L3_BANK_KIB, 1, 512},
        {KEY_LOCAL_MEMORY_KIB, 1, 128},
    };
    text_append(answer, entries, sizeof entries);
}

static unsigned count_regions(const struct model *model) {
    return FIRST_TILE_REGION + (model->memory_size ? model->tiles : 0);
}

// A tile has one GT, with the same number.
static void add_tiles(struct text *answer, const struct model *model) {
    APPEND(answer, struct drm_xe_query_gt_list, .num_gt = model->tiles);
    uint64_t regions = (1U << count_regions(model)) - 1;
    for (unsigned tile = 0; tile < model->tiles; tile++) {
        uint64_t near = 1U << (model->memory_size ? FIRST_TILE_REGION + tile : HOST_REGION);
        APPEND(answer, struct drm_xe_gt, .type = DRM_XE_QUERY_GT_TYPE_MAIN, .tile_id = tile,
               .gt_id = tile, .reference_clock = model->ticks_per_second, .near_mem_regions = near,
               .far_mem_regions = regions & ~near, .ip_ver_major = model->ip_version[0],
               .ip_ver_minor = model->ip_version[1], .ip_ver_rev = model->ip_version[2]);
    }
}

static void add_engine(struct text *answer, unsigned tile, uint16_t kind, unsigned number) {
    APPEND(answer, struct drm_xe_engine,
           .instance = {.engine_class = kind, .engine_instance = number, .gt_id = tile});
}

static void add_engines(struct text *answer, const struct model *model) {
    unsigned count = model->has_render_engine + model->copy_engines + 1;
    APPEND(answer, struct drm_xe_query_engines, .num_engines = model->tiles * count);
    for (unsigned tile = 0; tile < model->tiles; tile++) {
        if (model->has_render_engine) {
            add_engine(answer, tile, DRM_XE_ENGINE_CLASS_RENDER, 0);
        }
        for (unsigned i = 0; i < model->copy_engines; i++) {
            add_engine(answer, tile, DRM_XE_ENGINE_CLASS_COPY, i);
        }
        add_engine(answer, tile, DRM_XE_ENGINE_CLASS_COMPUTE, 0);
    }
}

static void add_regions(struct text *answer, const struct model *model, unsigned card) {
    APPEND(answer, struct drm_xe_query_mem_regions, .num_mem_regions = count_regions(model));
    for (unsigned region = 0; region < count_regions(model); region++) {
        bool is_host = region == HOST_REGION;
        uint64_t size = buffer_region_size(region);
        uint64_t used = buffer_region_used(card, region);
        APPEND(answer, struct drm_xe_mem_region,
               .mem_class = is_host ? DRM_XE_MEM_REGION_CLASS_SYSMEM : DRM_XE_MEM_REGION_CLASS_VRAM,
               .instance = region, .min_page_size = is_host ? HOST_PAGE_SIZE : TILE_PAGE_SIZE,
               .total_size = size, .used = used, .cpu_visible_size = is_host ? 0 : size,
               .cpu_visible_used = is_host ? 0 : used);
    }
}

static void add_mask(struct text *answer, unsigned tile, uint16_t type, unsigned count) {
    uint64_t mask = UINT64_MAX >> (64 - count);
    APPEND(answer, struct drm_xe_query_topology_mask, .gt_id = tile, .type = type,
           .num_bytes = sizeof mask);
    text_append(answer, &mask, sizeof mask);
}

static void add_topology(struct text *answer, const struct model *model) {
    for (unsigned tile = 0; tile < model->tiles; tile++) {
        add_mask(answer, tile, DRM_XE_TOPO_DSS_GEOMETRY, model->cores);
        add_mask(answer, tile, DRM_XE_TOPO_DSS_COMPUTE, model->cores);
        add_mask(answer, tile, DRM_XE_TOPO_EU_PER_DSS, model->units_per_core);
        add_mask(answer, tile, DRM_XE_TOPO_L3_BANK, L3_BANKS);
    }
}

static void add_clocks(struct text *answer) {
    uint64_t now = machine_nanoseconds();
    APPEND(answer, struct drm_xe_query_engine_cycles, .engine_cycles = machine_ticks(now),
           .width = machine_has_wide_timestamps() ? 64 : NARROW_TIMESTAMP_BITS,
           .cpu_timestamp = now);
}

int query_answer(unsigned card, struct drm_xe_device_query *request) {
    const struct model *model = machine()->model;
    struct text answer = {0};
    switch (request->query) {
    case DRM_XE_DEVICE_QUERY_CONFIG:
        add_config(&answer, model);
        break;
    case DRM_XE_DEVICE_QUERY_HWCONFIG:
        add_firmware_table(&answer, model);
        break;
    case DRM_XE_DEVICE_QUERY_GT_LIST:
        add_tiles(&answer, model);
        break;
    case DRM_XE_DEVICE_QUERY_ENGINES:
        add_engines(&answer, model);
        break;
    case DRM_XE_DEVICE_QUERY_MEM_REGIONS:
        add_regions(&answer, model, card);
        break;
    case DRM_XE_DEVICE_QUERY_GT_TOPOLOGY:
        add_topology(&answer, model);
        break;
    case DRM_XE_DEVICE_QUERY_ENGINE_CYCLES:
        add_clocks(&answer);
        break;
    default:
        return EINVAL;
    }
    int error = answer.failed ? ENOMEM : 0;
    if (request->size == 0) {
        request->size = (uint32_t)answer.size;
    } else if (request->size != answer.size) {
        error = EINVAL;
    } else {
        memcpy((void *)request->data, answer.data, answer.size);
    }
    text_deinit(&answer);
    return error;
}
