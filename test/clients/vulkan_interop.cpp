// Vulkan and SYCL take turns on one image, and on one buffer, with only semaphores between them.
// Neither side's step commutes with the other's, so a turn out of order shows in the data.
#include "checks.h"
#include "vulkan.h"

#include <algorithm>
#include <fcntl.h>
#include <numeric>

namespace ext = sycl::ext::oneapi::experimental;

static constexpr uint32_t width = 1000, height = 600, count = width * height, turns = 8;
static constexpr VkDeviceSize row_bytes = width * sizeof(uint32_t), bytes = row_bytes * height;

static vulkan::device *graphics;

// SYCL's step. Vulkan's moves each row up by one, and the first to the bottom.
static uint32_t stir(uint32_t value, uint32_t place, uint32_t turn) {
    return value * 3 + place + turn;
}

static void require_closed(int descriptor) {
    if (fcntl(descriptor, F_GETFD) >= 0) {
        throw std::runtime_error("an import has left its descriptor open");
    }
}

static ext::external_mem import_memory(sycl::queue &queue, const vulkan::memory &memory) {
    int descriptor = graphics->export_memory(memory);
    ext::external_mem imported = ext::import_external_memory(
        ext::external_mem_descriptor<ext::resource_fd>{
            {descriptor}, ext::external_mem_handle_type::opaque_fd, memory.size},
        queue);
    require_closed(descriptor);
    return imported;
}

// One side signals it, and the other waits.
class semaphore {
  public:
    semaphore(sycl::queue &queue, bool is_timeline)
        : queue(queue), is_timeline(is_timeline), own(graphics->make_semaphore(is_timeline)) {
        using type = ext::external_semaphore_handle_type;
        int descriptor = graphics->export_semaphore(own);
        imported = ext::import_external_semaphore(
            ext::external_semaphore_descriptor<ext::resource_fd>{
                {descriptor}, is_timeline ? type::timeline_fd : type::opaque_fd},
            queue);
        require_closed(descriptor);
    }

    ~semaphore() {
        ext::release_external_semaphore(imported, queue);
    }

    vulkan::point in_vulkan(uint64_t value) const {
        return {own, is_timeline ? value : 0};
    }

    void wait_in_sycl(uint64_t value) {
        is_timeline ? queue.ext_oneapi_wait_external_semaphore(imported, value)
                    : queue.ext_oneapi_wait_external_semaphore(imported);
    }

    void signal_in_sycl(uint64_t value) {
        is_timeline ? queue.ext_oneapi_signal_external_semaphore(imported, value)
                    : queue.ext_oneapi_signal_external_semaphore(imported);
    }

  private:
    sycl::queue queue;
    bool is_timeline;
    VkSemaphore own;
    ext::external_semaphore imported;
};

static constexpr VkAccessFlags any_access = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT;

static void barrier(VkCommandBuffer commands, const VkBufferMemoryBarrier *buffer,
                    const VkImageMemoryBarrier *image) {
    const VkMemoryBarrier all{VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr, any_access, any_access};
    vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                         VK_PIPELINE_STAGE_ALL_COMMANDS_BIT | VK_PIPELINE_STAGE_HOST_BIT, 0, 1,
                         &all, buffer ? 1 : 0, buffer, image ? 1 : 0, image);
}

struct shared_image {
    sycl::queue queue;
    vulkan::image own = graphics->make_image(width, height);
    ext::image_descriptor shape{{width, height}, 1, sycl::image_channel_type::unsigned_int32};
    ext::external_mem memory = import_memory(queue, own.memory);
    ext::image_mem_handle mapped = ext::map_external_image_memory(memory, shape, queue);
    ext::unsampled_image_handle handle = ext::create_image(mapped, shape, queue);
    VkImageLayout layout = VK_IMAGE_LAYOUT_UNDEFINED;

    ~shared_image() {
        ext::destroy_image_handle(handle, queue);
        ext::unmap_external_image_memory(mapped, ext::image_type::standard, queue);
        ext::release_external_memory(memory, queue);
    }

    void step_in_sycl(uint32_t turn) {
        queue.parallel_for(sycl::range<2>(height, width), [turn, image = handle](sycl::id<2> id) {
            sycl::int2 at(id[1], id[0]);
            uint32_t value = ext::fetch_image<uint32_t>(image, at);
            ext::write_image(image, at, stir(value, at.y() * width + at.x(), turn));
        });
    }

    void hand_over(VkCommandBuffer commands, uint32_t from, uint32_t to) {
        VkImageMemoryBarrier change{VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER};
        change.srcAccessMask = change.dstAccessMask = any_access;
        change.oldLayout = layout;
        change.newLayout = layout = VK_IMAGE_LAYOUT_GENERAL;
        change.srcQueueFamilyIndex = from;
        change.dstQueueFamilyIndex = to;
        change.image = own.handle;
        change.subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1};
        barrier(commands, nullptr, &change);
    }

    static VkBufferImageCopy rows(uint32_t in_image, uint32_t in_buffer, uint32_t row_count) {
        VkBufferImageCopy copy{in_buffer * row_bytes};
        copy.imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1};
        copy.imageOffset = {0, int32_t(in_image), 0};
        copy.imageExtent = {width, row_count, 1};
        return copy;
    }

    void read(VkCommandBuffer commands, VkBuffer to) const {
        VkBufferImageCopy all = rows(0, 0, height);
        vkCmdCopyImageToBuffer(commands, own.handle, layout, to, 1, &all);
    }

    void write_rotated(VkCommandBuffer commands, VkBuffer from) const {
        VkBufferImageCopy parts[] = {rows(0, 1, height - 1), rows(height - 1, 0, 1)};
        vkCmdCopyBufferToImage(commands, from, own.handle, layout, 2, parts);
    }
};

struct shared_buffer {
    static constexpr VkDeviceSize offset = 260;

    sycl::queue queue;
    vulkan::buffer own = graphics->make_buffer(offset + bytes, false);
    ext::external_mem memory = import_memory(queue, own.memory);
    void *mapped = ext::map_external_linear_memory(memory, offset, bytes, queue);

    ~shared_buffer() {
        ext::unmap_external_linear_memory(mapped, queue);
        ext::release_external_memory(memory, queue);
    }

    void step_in_sycl(uint32_t turn) {
        queue.parallel_for(count, [turn, words = static_cast<uint32_t *>(mapped)](sycl::id<1> i) {
            words[i] = stir(words[i], i, turn);
        });
    }

    void hand_over(VkCommandBuffer commands, uint32_t from, uint32_t to) const {
        VkBufferMemoryBarrier change{VK_STRUCTURE_TYPE_BUFFER_MEMORY_BARRIER};
        change.srcAccessMask = change.dstAccessMask = any_access;
        change.srcQueueFamilyIndex = from;
        change.dstQueueFamilyIndex = to;
        change.buffer = own.handle;
        change.size = VK_WHOLE_SIZE;
        barrier(commands, &change, nullptr);
    }

    void read(VkCommandBuffer commands, VkBuffer to) const {
        VkBufferCopy all{offset, 0, bytes};
        vkCmdCopyBuffer(commands, own.handle, to, 1, &all);
    }

    void write_rotated(VkCommandBuffer commands, VkBuffer from) const {
        VkBufferCopy parts[] = {{row_bytes, offset, bytes - row_bytes},
                                {0, offset + bytes - row_bytes, row_bytes}};
        vkCmdCopyBuffer(commands, from, own.handle, 2, parts);
    }
};

static void compare(const uint32_t *words) {
    std::vector<uint32_t> expected(count);
    std::iota(expected.begin(), expected.end(), 0);
    for (uint32_t turn = 0; turn < turns; turn++) {
        std::rotate(expected.begin(), expected.begin() + width, expected.end());
        for (uint32_t i = 0; i < count; i++) {
            expected[i] = stir(expected[i], i, turn);
        }
    }
    auto [wanted, found] = std::mismatch(expected.begin(), expected.end(), words);
    if (wanted != expected.end()) {
        throw std::runtime_error("word " + std::to_string(found - words) + " is " +
                                 std::to_string(*found) + ", not " + std::to_string(*wanted));
    }
}

template <typename Shared, bool is_timeline> static void take_turns(sycl::queue &queue) {
    if (std::is_same_v<Shared, shared_image> &&
        !queue.get_device().has(sycl::aspect::ext_oneapi_bindless_images)) {
        throw absent();
    }
    Shared shared{queue};
    semaphore for_sycl(queue, is_timeline), for_vulkan(queue, is_timeline);
    vulkan::buffer host = graphics->make_buffer(bytes, true);
    std::iota(host.words, host.words + count, 0);
    // Loading a kernel may wait for the device, so it must not come behind an open wait.
    shared.step_in_sycl(0);
    queue.wait();
    void *unrelated = sycl::malloc_device(bytes, queue);

    // Vulkan has one turn more, in which it only reads.
    auto vulkans_turn = [&](uint32_t turn) {
        auto record = [&](VkCommandBuffer commands) {
            shared.hand_over(commands, VK_QUEUE_FAMILY_EXTERNAL, graphics->family);
            if (turn > 0) {
                shared.read(commands, host.handle);
                barrier(commands, nullptr, nullptr);
            }
            if (turn < turns) {
                shared.write_rotated(commands, host.handle);
            }
            shared.hand_over(commands, graphics->family, VK_QUEUE_FAMILY_EXTERNAL);
        };
        graphics->submit(turn > 0 ? for_vulkan.in_vulkan(turn) : vulkan::point{}, record,
                         turn < turns ? for_sycl.in_vulkan(turn + 1) : vulkan::point{});
    };
    // A binary semaphore's signal must be submitted before its wait. A timeline's need not be.
    for (uint32_t turn = 0; turn < turns; turn++) {
        if (!is_timeline) {
            vulkans_turn(turn);
        }
        for_sycl.wait_in_sycl(turn + 1);
        shared.step_in_sycl(turn);
        for_vulkan.signal_in_sycl(turn + 1);
    }
    // A free that waited for the device would keep this thread from ever signalling.
    sycl::free(unrelated, queue);
    for (uint32_t turn = is_timeline ? 0 : turns; turn <= turns; turn++) {
        vulkans_turn(turn);
    }
    graphics->finish();
    queue.wait_and_throw();
    compare(host.words);
}

static int skip(const sycl::device &device, const char *reason) {
    std::printf("skipped: %s %s\n", device.get_info<sycl::info::device::name>().c_str(), reason);
    return 77;
}

int main() {
    sycl::queue queue{sycl::property::queue::in_order()};
    sycl::device device = queue.get_device();
    if (!device.has(sycl::aspect::ext_oneapi_external_memory_import) ||
        !device.has(sycl::aspect::ext_oneapi_external_semaphore_import) ||
        !device.has(sycl::aspect::ext_intel_device_info_uuid)) {
        return skip(device, "does not import both memory and semaphores");
    }
    vulkan::device found(device.get_info<sycl::ext::intel::info::device::uuid>().data());
    if (!found.is_found()) {
        return skip(device, "has no Vulkan 1.2 driver that exports by file descriptor");
    }
    graphics = &found;
    return run_checks({{"a buffer, binary semaphores", take_turns<shared_buffer, false>},
                       {"a buffer, timeline semaphores", take_turns<shared_buffer, true>},
                       {"an image, binary semaphores", take_turns<shared_image, false>},
                       {"an image, timeline semaphores", take_turns<shared_image, true>}},
                      {queue});
}
