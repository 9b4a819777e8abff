// Vulkan's side of vulkan_interop.cpp: a device, and objects that it exports by file descriptor.
// All of them live until the device ends.
#ifndef YOKE_CLIENTS_VULKAN_H
#define YOKE_CLIENTS_VULKAN_H

#include <vulkan/vulkan.h>

#include <cstring>
#include <functional>
#include <stdexcept>
#include <string>
#include <vector>

#define VULKAN(call) vulkan::check(call, #call)

namespace vulkan {

inline void check(VkResult result, const char *call) {
    if (result != VK_SUCCESS) {
        throw std::runtime_error(std::string(call) + " gave " + std::to_string(result));
    }
}

struct memory {
    VkDeviceMemory handle;
    VkDeviceSize size;
};

struct buffer {
    VkBuffer handle;
    vulkan::memory memory;
    uint32_t *words; // Null unless it is on the host.
};

// Of 32-bit unsigned pixels, in the GPU's own tiling.
struct image {
    VkImage handle;
    vulkan::memory memory;
};

// The value is 0 for a binary semaphore, and the semaphore is null for none.
struct point {
    VkSemaphore semaphore;
    uint64_t value;
};

class device {
  public:
    // Finds none unless Vulkan 1.2 has a GPU with that UUID, which exports by file descriptor.
    explicit device(const unsigned char *uuid) {
        VkApplicationInfo application{VK_STRUCTURE_TYPE_APPLICATION_INFO};
        application.apiVersion = VK_API_VERSION_1_2;
        VkInstanceCreateInfo request{VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO};
        request.pApplicationInfo = &application;
        if (vkCreateInstance(&request, nullptr, &instance) == VK_SUCCESS && find(uuid)) {
            open();
        }
    }

    device(const device &) = delete;
    device &operator=(const device &) = delete;

    ~device() {
        if (handle) {
            vkDeviceWaitIdle(handle);
            for (; !endings.empty(); endings.pop_back()) {
                endings.back()();
            }
            vkDestroyDevice(handle, nullptr);
        }
        vkDestroyInstance(instance, nullptr);
    }

    bool is_found() const {
        return handle != nullptr;
    }

    // Memory on the device is exportable.
    buffer make_buffer(VkDeviceSize size, bool is_on_host) {
        VkExternalMemoryBufferCreateInfo external{
            VK_STRUCTURE_TYPE_EXTERNAL_MEMORY_BUFFER_CREATE_INFO, nullptr, memory_type};
        VkBufferCreateInfo request{VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO};
        request.pNext = is_on_host ? nullptr : &external;
        request.size = size;
        request.usage = VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT;
        buffer made{};
        VULKAN(vkCreateBuffer(handle, &request, nullptr, &made.handle));
        VkMemoryRequirements needs;
        vkGetBufferMemoryRequirements(handle, made.handle, &needs);
        made.memory = allocate(needs, is_on_host);
        end_with(vkDestroyBuffer, made.handle);
        VULKAN(vkBindBufferMemory(handle, made.handle, made.memory.handle, 0));
        if (is_on_host) {
            VULKAN(vkMapMemory(handle, made.memory.handle, 0, size, 0,
                               reinterpret_cast<void **>(&made.words)));
        }
        return made;
    }

    image make_image(uint32_t width, uint32_t height) {
        VkExternalMemoryImageCreateInfo external{
            VK_STRUCTURE_TYPE_EXTERNAL_MEMORY_IMAGE_CREATE_INFO, nullptr, memory_type};
        VkImageCreateInfo request{VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO, &external};
        request.imageType = VK_IMAGE_TYPE_2D;
        request.format = VK_FORMAT_R32_UINT;
        request.extent = {width, height, 1};
        request.mipLevels = request.arrayLayers = 1;
        request.samples = VK_SAMPLE_COUNT_1_BIT;
        request.tiling = VK_IMAGE_TILING_OPTIMAL;
        request.usage = VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT |
                        VK_IMAGE_USAGE_STORAGE_BIT;
        image made{};
        VULKAN(vkCreateImage(handle, &request, nullptr, &made.handle));
        VkMemoryRequirements needs;
        vkGetImageMemoryRequirements(handle, made.handle, &needs);
        made.memory = allocate(needs, false);
        end_with(vkDestroyImage, made.handle);
        VULKAN(vkBindImageMemory(handle, made.handle, made.memory.handle, 0));
        return made;
    }

    VkSemaphore make_semaphore(bool is_timeline) {
        VkSemaphoreTypeCreateInfo type{VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO};
        type.semaphoreType = is_timeline ? VK_SEMAPHORE_TYPE_TIMELINE : VK_SEMAPHORE_TYPE_BINARY;
        VkExportSemaphoreCreateInfo exported{VK_STRUCTURE_TYPE_EXPORT_SEMAPHORE_CREATE_INFO, &type,
                                             semaphore_type};
        VkSemaphoreCreateInfo request{VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO, &exported};
        VkSemaphore made;
        VULKAN(vkCreateSemaphore(handle, &request, nullptr, &made));
        end_with(vkDestroySemaphore, made);
        return made;
    }

    // Both give a new descriptor, which is the caller's.
    int export_memory(const memory &memory) {
        VkMemoryGetFdInfoKHR request{VK_STRUCTURE_TYPE_MEMORY_GET_FD_INFO_KHR, nullptr,
                                     memory.handle, memory_type};
        return call_for_descriptor<PFN_vkGetMemoryFdKHR>("vkGetMemoryFdKHR", request);
    }

    int export_semaphore(VkSemaphore semaphore) {
        VkSemaphoreGetFdInfoKHR request{VK_STRUCTURE_TYPE_SEMAPHORE_GET_FD_INFO_KHR, nullptr,
                                        semaphore, semaphore_type};
        return call_for_descriptor<PFN_vkGetSemaphoreFdKHR>("vkGetSemaphoreFdKHR", request);
    }

    // Submits what `record` records, and does not wait.
    void submit(point after, const std::function<void(VkCommandBuffer)> &record, point then) {
        VkCommandBufferAllocateInfo request{VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, nullptr,
                                            pool, VK_COMMAND_BUFFER_LEVEL_PRIMARY, 1};
        VkCommandBuffer commands;
        VULKAN(vkAllocateCommandBuffers(handle, &request, &commands));
        VkCommandBufferBeginInfo beginning{VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
        VULKAN(vkBeginCommandBuffer(commands, &beginning));
        record(commands);
        VULKAN(vkEndCommandBuffer(commands));

        VkTimelineSemaphoreSubmitInfo values{VK_STRUCTURE_TYPE_TIMELINE_SEMAPHORE_SUBMIT_INFO};
        VkSubmitInfo work{VK_STRUCTURE_TYPE_SUBMIT_INFO, &values};
        VkPipelineStageFlags stage = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
        work.waitSemaphoreCount = values.waitSemaphoreValueCount = after.semaphore ? 1 : 0;
        work.pWaitSemaphores = &after.semaphore;
        values.pWaitSemaphoreValues = &after.value;
        work.pWaitDstStageMask = &stage;
        work.commandBufferCount = 1;
        work.pCommandBuffers = &commands;
        work.signalSemaphoreCount = values.signalSemaphoreValueCount = then.semaphore ? 1 : 0;
        work.pSignalSemaphores = &then.semaphore;
        values.pSignalSemaphoreValues = &then.value;
        VULKAN(vkQueueSubmit(queue, 1, &work, nullptr));
    }

    void finish() {
        VULKAN(vkQueueWaitIdle(queue));
    }

    VkDevice handle = nullptr;
    uint32_t family = 0; // The first, which copies on every GPU.

  private:
    static constexpr auto memory_type = VK_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_FD_BIT;
    static constexpr auto semaphore_type = VK_EXTERNAL_SEMAPHORE_HANDLE_TYPE_OPAQUE_FD_BIT;

    VkInstance instance = nullptr;
    VkPhysicalDevice physical = nullptr;
    VkQueue queue = nullptr;
    VkCommandPool pool = nullptr;
    std::vector<std::function<void()>> endings;

    template <typename Function, typename Object> void end_with(Function destroy, Object object) {
        endings.push_back([this, destroy, object] { destroy(handle, object, nullptr); });
    }

    template <typename Function, typename Request>
    int call_for_descriptor(const char *name, const Request &request) {
        int descriptor;
        auto function = reinterpret_cast<Function>(vkGetDeviceProcAddr(handle, name));
        check(function(handle, &request, &descriptor), name);
        return descriptor;
    }

    bool find(const unsigned char *uuid) {
        uint32_t count = 0;
        vkEnumeratePhysicalDevices(instance, &count, nullptr);
        std::vector<VkPhysicalDevice> all(count);
        vkEnumeratePhysicalDevices(instance, &count, all.data());
        for (VkPhysicalDevice candidate : all) {
            VkPhysicalDeviceIDProperties ids{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ID_PROPERTIES};
            VkPhysicalDeviceProperties2 found{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, &ids};
            vkGetPhysicalDeviceProperties2(candidate, &found);
            if (found.properties.apiVersion >= VK_API_VERSION_1_2 &&
                std::memcmp(ids.deviceUUID, uuid, VK_UUID_SIZE) == 0) {
                physical = candidate;
            }
        }
        return physical != nullptr;
    }

    void open() {
        const char *extensions[] = {VK_KHR_EXTERNAL_MEMORY_FD_EXTENSION_NAME,
                                    VK_KHR_EXTERNAL_SEMAPHORE_FD_EXTENSION_NAME};
        float priority = 1;
        VkDeviceQueueCreateInfo queues{
            VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, nullptr, 0, family, 1, &priority};
        VkPhysicalDeviceTimelineSemaphoreFeatures timelines{
            VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_TIMELINE_SEMAPHORE_FEATURES, nullptr, VK_TRUE};
        VkDeviceCreateInfo request{VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO, &timelines, 0, 1, &queues};
        request.enabledExtensionCount = 2;
        request.ppEnabledExtensionNames = extensions;
        VkResult result = vkCreateDevice(physical, &request, nullptr, &handle);
        if (result == VK_ERROR_EXTENSION_NOT_PRESENT) {
            handle = nullptr;
            return;
        }
        check(result, "vkCreateDevice");
        vkGetDeviceQueue(handle, family, 0, &queue);
        VkCommandPoolCreateInfo pool_request{VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, nullptr, 0,
                                             family};
        VULKAN(vkCreateCommandPool(handle, &pool_request, nullptr, &pool));
        end_with(vkDestroyCommandPool, pool);
    }

    memory allocate(const VkMemoryRequirements &needs, bool is_on_host) {
        VkMemoryPropertyFlags wanted =
            is_on_host ? VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT
                       : VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT;
        VkPhysicalDeviceMemoryProperties offered;
        vkGetPhysicalDeviceMemoryProperties(physical, &offered);
        uint32_t type = 0;
        while (type + 1 < offered.memoryTypeCount &&
               !((needs.memoryTypeBits >> type & 1) &&
                 (offered.memoryTypes[type].propertyFlags & wanted) == wanted)) {
            type++;
        }
        VkExportMemoryAllocateInfo exported{VK_STRUCTURE_TYPE_EXPORT_MEMORY_ALLOCATE_INFO, nullptr,
                                            memory_type};
        VkMemoryAllocateInfo request{VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
                                     is_on_host ? nullptr : &exported, needs.size, type};
        memory made{nullptr, needs.size};
        VULKAN(vkAllocateMemory(handle, &request, nullptr, &made.handle));
        end_with(vkFreeMemory, made.handle);
        return made;
    }
};

} // namespace vulkan

#endif
