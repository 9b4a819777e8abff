// The system, its one CPU and its GPUs.
#include "test/rigs/amd/hsa/memory.h"
#include "util/clock.h"

#include <hsa/hsa_ven_amd_loader.h>
#include <inttypes.h>
#include <string.h>

#define NAME_BYTES 64
#define UUID_BYTES 21
#define EXTENSION_MASK_BYTES 128
#define TICKS_PER_SECOND 1000000000
#define MAX_QUEUE_PACKETS 131072
#define L1_CACHE_BYTES (16 << 10)
#define L2_CACHE_BYTES (8 << 20)
#define CACHE_LINE_BYTES 64
#define CLOCK_MHZ 1600
#define MEMORY_BUS_BITS 4096
#define WAVES_PER_UNIT 32
#define COPY_ENGINES 2
#define SCRATCH_BYTES (1 << 30)
#define PCI_BUS_SHIFT 8

#define MAX_IMAGE_SIDE 16384
#define MAX_IMAGE_DEPTH 8192
#define MAX_IMAGE_ARGUMENTS 64
#define MAX_SAMPLERS 16

hsa_status_t hsa_system_get_info(hsa_system_info_t attribute, void *value) {
    switch (attribute) {
    case HSA_SYSTEM_INFO_TIMESTAMP_FREQUENCY:
        return answer_64(value, TICKS_PER_SECOND);
    case HSA_SYSTEM_INFO_TIMESTAMP:
        return answer_64(value, clock_now());
    case HSA_AMD_SYSTEM_INFO_SVM_SUPPORTED:
    case HSA_AMD_SYSTEM_INFO_VIRTUAL_MEM_API_SUPPORTED:
        return answer_bool(value, true);
    case HSA_AMD_SYSTEM_INFO_SVM_ACCESSIBLE_BY_DEFAULT:
    case HSA_AMD_SYSTEM_INFO_DMABUF_SUPPORTED:
    case HSA_AMD_SYSTEM_INFO_XNACK_ENABLED:
        return answer_bool(value, false);
    default:
        return refuse_attribute(__func__, attribute);
    }
}

static hsa_status_t query_host_address(const void *device_address, const void **host_address) {
    *host_address = device_address;
    return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_system_get_major_extension_table(uint16_t extension, uint16_t major, size_t size,
                                                  void *table) {
    (void)major;
    memset(table, 0, size);
    if (extension != HSA_EXTENSION_AMD_LOADER) {
        return HSA_STATUS_ERROR_INVALID_ARGUMENT;
    }
    hsa_ven_amd_loader_1_00_pfn_t *loader = table;
    loader->hsa_ven_amd_loader_query_host_address = query_host_address;
    return HSA_STATUS_SUCCESS;
}

// HIP asks only about its profiling extensions in these two ways.
hsa_status_t hsa_system_extension_supported(uint16_t extension, uint16_t major, uint16_t minor,
                                            bool *result) {
    (void)major, (void)minor;
    return answer_bool(result, extension == HSA_EXTENSION_AMD_LOADER);
}

hsa_status_t hsa_agent_extension_supported(uint16_t extension, hsa_agent_t agent, uint16_t major,
                                           uint16_t minor, bool *result) {
    (void)agent;
    return hsa_system_extension_supported(extension, major, minor, result);
}

hsa_status_t hsa_iterate_agents(hsa_status_t (*visit)(hsa_agent_t, void *), void *data) {
    hsa_status_t status = HSA_STATUS_SUCCESS;
    for (uint64_t i = 0; i <= settings.gpu_count && status == HSA_STATUS_SUCCESS; i++) {
        status = visit((hsa_agent_t){CPU_AGENT + i}, data);
    }
    return status;
}

// A GPU without images has the extension all the same, with limits of 0.
static hsa_status_t answer_image_limit(void *value, size_t count, const uint32_t *limits) {
    for (size_t i = 0; i < count; i++) {
        answer_32((uint32_t *)value + i, settings.model->has_images ? limits[i] : 0);
    }
    return HSA_STATUS_SUCCESS;
}

static hsa_status_t describe_images(unsigned attribute, void *value) {
    static const uint32_t extent[] = {MAX_IMAGE_SIDE, MAX_IMAGE_SIDE, MAX_IMAGE_DEPTH};
    switch (attribute) {
    case HSA_EXT_AGENT_INFO_IMAGE_1D_MAX_ELEMENTS:
    case HSA_EXT_AGENT_INFO_IMAGE_1DA_MAX_ELEMENTS:
        return answer_image_limit(value, 1, extent);
    case HSA_EXT_AGENT_INFO_IMAGE_1DB_MAX_ELEMENTS:
        return answer_image_limit(value, 1, &(uint32_t){UINT32_MAX});
    case HSA_EXT_AGENT_INFO_IMAGE_2D_MAX_ELEMENTS:
    case HSA_EXT_AGENT_INFO_IMAGE_2DA_MAX_ELEMENTS:
        return answer_image_limit(value, 2, extent);
    case HSA_EXT_AGENT_INFO_IMAGE_3D_MAX_ELEMENTS:
        return answer_image_limit(value, 3, extent);
    case HSA_EXT_AGENT_INFO_IMAGE_ARRAY_MAX_LAYERS:
        return answer_image_limit(value, 1, &(uint32_t){MAX_IMAGE_DEPTH});
    case HSA_EXT_AGENT_INFO_MAX_IMAGE_RD_HANDLES:
    case HSA_EXT_AGENT_INFO_MAX_IMAGE_RORW_HANDLES:
        return answer_image_limit(value, 1, &(uint32_t){MAX_IMAGE_ARGUMENTS});
    case HSA_EXT_AGENT_INFO_MAX_SAMPLER_HANDLERS:
        return answer_image_limit(value, 1, &(uint32_t){MAX_SAMPLERS});
    default:
        return refuse_attribute("hsa_agent_get_info", attribute);
    }
}

static hsa_status_t describe_hardware(hsa_agent_t agent, unsigned attribute, void *value) {
    static uint32_t flush_registers[2];
    const struct model *model = settings.model;
    switch (attribute) {
    case HSA_AGENT_INFO_CACHE_SIZE:
        return answer_bytes(value, (uint32_t[4]){L1_CACHE_BYTES, L2_CACHE_BYTES},
                            sizeof(uint32_t[4]));
    case HSA_AGENT_INFO_QUEUE_MAX_SIZE:
        return answer_32(value, MAX_QUEUE_PACKETS);
    case HSA_AGENT_INFO_WAVEFRONT_SIZE:
        return answer_32(value, model->wavefront_size);
    case HSA_AGENT_INFO_WORKGROUP_MAX_SIZE:
        return answer_32(value, MAX_GROUP_SIZE);
    case HSA_AGENT_INFO_WORKGROUP_MAX_DIM:
        return answer_bytes(value, (uint16_t[]){MAX_GROUP_SIZE, MAX_GROUP_SIZE, MAX_GROUP_SIZE},
                            sizeof(uint16_t[3]));
    case HSA_AMD_AGENT_INFO_CACHELINE_SIZE:
        return answer_32(value, CACHE_LINE_BYTES);
    case HSA_AMD_AGENT_INFO_COMPUTE_UNIT_COUNT:
    case HSA_AMD_AGENT_INFO_COOPERATIVE_COMPUTE_UNIT_COUNT:
        return answer_32(value, model->compute_units);
    case HSA_AMD_AGENT_INFO_NUM_SIMDS_PER_CU:
        return answer_32(value, model->simds_per_unit);
    case HSA_AMD_AGENT_INFO_MAX_WAVES_PER_CU:
        return answer_32(value, WAVES_PER_UNIT);
    case HSA_AMD_AGENT_INFO_NUM_XCC:
        return answer_32(value, 1);
    case HSA_AMD_AGENT_INFO_NUM_SDMA_ENG:
        return answer_32(value, COPY_ENGINES);
    case HSA_AMD_AGENT_INFO_COOPERATIVE_QUEUES:
        return answer_bool(value, true);
    case HSA_AMD_AGENT_INFO_SVM_DIRECT_HOST_ACCESS:
        return answer_bool(value, false);
    case HSA_AMD_AGENT_INFO_HDP_FLUSH:
        return answer_bytes(value, &(hsa_amd_hdp_flush_t){flush_registers, flush_registers + 1},
                            sizeof(hsa_amd_hdp_flush_t));
    case HSA_AMD_AGENT_INFO_MAX_CLOCK_FREQUENCY:
    case HSA_AMD_AGENT_INFO_MEMORY_MAX_FREQUENCY:
        return answer_32(value, CLOCK_MHZ);
    case HSA_AMD_AGENT_INFO_TIMESTAMP_FREQUENCY:
        return answer_64(value, TICKS_PER_SECOND);
    case HSA_AMD_AGENT_INFO_MEMORY_WIDTH:
        return answer_32(value, MEMORY_BUS_BITS);
    case HSA_AMD_AGENT_INFO_MEMORY_AVAIL:
        return answer_64(value, memory_available(agent));
    case AGENT_INFO_MEMORY_PROPERTIES:
        return answer_64(value, 0);
    case AGENT_INFO_SCRATCH_LIMIT_MAX:
    case AGENT_INFO_SCRATCH_LIMIT_CURRENT:
        return answer_64(value, SCRATCH_BYTES);
    default:
        return describe_images(attribute, value);
    }
}

hsa_status_t hsa_agent_get_info(hsa_agent_t agent, hsa_agent_info_t attribute, void *value) {
    bool is_gpu = agent.handle != CPU_AGENT;
    const char *name = is_gpu ? settings.model->name : "CPU";
    switch ((unsigned)attribute) {
    case HSA_AGENT_INFO_DEVICE:
        return answer_32(value, is_gpu ? HSA_DEVICE_TYPE_GPU : HSA_DEVICE_TYPE_CPU);
    case HSA_AGENT_INFO_NAME:
        snprintf(value, NAME_BYTES, "%s", name);
        return HSA_STATUS_SUCCESS;
    case HSA_AMD_AGENT_INFO_PRODUCT_NAME:
        snprintf(value, NAME_BYTES, "Mock %s", name);
        return HSA_STATUS_SUCCESS;
    case HSA_AMD_AGENT_INFO_UUID:
        snprintf(value, UUID_BYTES, "GPU-%016" PRIx64, agent.handle);
        return HSA_STATUS_SUCCESS;
    case HSA_AGENT_INFO_PROFILE:
        return answer_32(value, HSA_PROFILE_BASE);
    case HSA_AGENT_INFO_VERSION_MAJOR:
    case HSA_AGENT_INFO_VERSION_MINOR:
        return answer_16(value, 1);
    case HSA_AGENT_INFO_EXTENSIONS:
        return answer_bytes(value, (uint8_t[EXTENSION_MASK_BYTES]){1 << HSA_EXTENSION_IMAGES},
                            EXTENSION_MASK_BYTES);
    case HSA_AMD_AGENT_INFO_CHIP_ID:
        return answer_32(value, settings.model->chip_id);
    case HSA_AMD_AGENT_INFO_BDFID:
        return answer_32(value, (uint32_t)agent.handle << PCI_BUS_SHIFT);
    case HSA_AMD_AGENT_INFO_ASIC_REVISION:
    case HSA_AMD_AGENT_INFO_DOMAIN:
        return answer_32(value, 0);
    case HSA_AGENT_INFO_NODE:
    case HSA_AMD_AGENT_INFO_DRIVER_NODE_ID:
        return answer_32(value, (uint32_t)(agent.handle - CPU_AGENT));
    case HSA_AMD_AGENT_INFO_NEAREST_CPU:
        return answer_64(value, CPU_AGENT);
    default:
        return describe_hardware(agent, attribute, value);
    }
}

hsa_status_t hsa_agent_iterate_isas(hsa_agent_t agent, hsa_status_t (*visit)(hsa_isa_t, void *),
                                    void *data) {
    return visit((hsa_isa_t){agent.handle}, data);
}

hsa_status_t hsa_isa_get_info_alt(hsa_isa_t isa, hsa_isa_info_t attribute, void *value) {
    (void)isa;
    char name[NAME_BYTES];
    snprintf(name, sizeof name, "amdgcn-amd-amdhsa--%s%s", settings.model->name,
             settings.model->features);
    switch (attribute) {
    case HSA_ISA_INFO_NAME_LENGTH:
        return answer_32(value, (uint32_t)strlen(name) + 1);
    case HSA_ISA_INFO_NAME:
        return answer_bytes(value, name, strlen(name) + 1);
    default:
        return refuse_attribute(__func__, attribute);
    }
}
