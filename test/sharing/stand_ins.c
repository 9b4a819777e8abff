// What only a stand-in can show: its files can be read, and two adapters have a device.
#include "test/sharing/pair.h"

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

TEST(an_exported_file_holds_the_memory_after_its_free) {
    const ur_exp_external_mem_type_t type = UR_EXP_EXTERNAL_MEM_TYPE_OPAQUE_FD;
    uint32_t words[64];
    void *memory = NULL;
    int file = -1;
    OK(urMemoryExportAllocExportableMemoryExp(fixture.context, fixture.device, 0, sizeof words,
                                              type, &memory));
    OK(urMemoryExportExportMemoryHandleExp(fixture.context, fixture.device, type, memory, &file));
    run(KERNEL("count_from", POINTER(memory), U32(4)), COUNT_OF(words), 0);
    OK(urMemoryExportFreeExportableMemoryExp(fixture.context, fixture.device, memory));
    assert_int_equal(pread(file, words, sizeof words, 0), sizeof words);
    close(file);
    WORDS_ARE(words, COUNT_OF(words), 4, 1);
}

// The child's files take the numbers that Yoke has closed for it.
TEST(a_grandchild_keeps_the_childs_files) {
    ur_exp_event_desc_t shared = {UR_STRUCTURE_TYPE_EXP_EVENT_DESC, NULL,
                                  UR_EXP_EVENT_FLAG_IPC_EXP};
    OK(urEventCreateExp(fixture.context, fixture.device, &shared, new_event()));
    int status = -1;
    if (fork() == 0) {
        int file = dup(STDERR_FILENO);
        if (fork() == 0) {
            _exit(fcntl(file, F_GETFD) < 0);
        }
        _exit(wait(&status) < 0 || status != 0);
    }
    assert_true(wait(&status) > 0);
    assert_int_equal(status, 0);
}

// Null unless the host's adapter is loaded.
static ur_device_handle_t find_host_device(void) {
    ur_adapter_handle_t adapters[8];
    uint32_t count = 0;
    ur_device_handle_t device = NULL;
    OK(urAdapterGet(COUNT_OF(adapters), adapters, &count));
    for (uint32_t i = 0; i < count; i++) {
        if (QUERY(ur_backend_t, urAdapterGetInfo, adapters[i], UR_ADAPTER_INFO_BACKEND) ==
            UR_BACKEND_NATIVE_CPU) {
            ur_platform_handle_t platform = NULL;
            OK(urPlatformGet(adapters[i], 1, &platform, NULL));
            OK(urDeviceGet(platform, UR_DEVICE_TYPE_ALL, 1, &device, NULL));
        }
        OK(urAdapterRelease(adapters[i]));
    }
    return device;
}

TEST(a_handle_of_another_adapter_is_refused) {
    ur_device_handle_t host = find_host_device();
    if (!host) {
        unsupported("the host's adapter is not loaded");
    }
    ur_exp_event_desc_t shared = {UR_STRUCTURE_TYPE_EXP_EVENT_DESC, NULL,
                                  UR_EXP_EVENT_FLAG_IPC_EXP};
    ur_event_handle_t *event = new_event();
    void *bytes = NULL;
    size_t size = 0;
    OK(urEventCreateExp(new_context(1, &host), host, &shared, event));
    OK(urIPCGetEventHandleExp(*event, &bytes, &size));
    REFUSED(INVALID_VALUE, urIPCOpenEventHandleExp(fixture.context, bytes, size, new_event()));
    CONTAINS(last_error(), "another adapter");
}
