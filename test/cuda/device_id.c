// The PCI device id, from Linux or else from the driver.
#include "adapters/stream/pci.h"
#include "test/cuda/harness.h"
#include "test/drivers/images/code_object.h"

#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

TEST(comes_from_the_driver_when_linux_has_no_such_device) {
    start();
    const char *address = QUERY_TEXT(urDeviceGetInfo, fixture.device, UR_DEVICE_INFO_PCI_ADDRESS);
    if (pci_device_id(PCI_DEVICES_FOLDER, address, DEVICE_INFO(uint32_t, VENDOR_ID)) != 0) {
        unsupported("a real GPU has the simulated one's address");
    }
    assert_int_equal(DEVICE_INFO(uint32_t, DEVICE_ID), is_hip() ? FRONT_CHIP_ID : 0x2330);

    control->plan_failure(&(struct simulator_failure){.prefix = "cuDeviceGetAttribute",
                                                      .result = CUDA_ERROR_INVALID_VALUE});
    if (!is_hip()) {
        REFUSED(UNSUPPORTED_ENUMERATION, urDeviceGetInfo(fixture.device, UR_DEVICE_INFO_DEVICE_ID,
                                                         WORD, &(uint32_t){0}, NULL));
    }
}

static void write_file(const char *path, const char *text) {
    FILE *file = fopen(path, "w");
    assert_true(file != NULL && fputs(text, file) >= 0 && fclose(file) == 0);
}

TEST(is_read_from_the_devices_folder) {
    char folder[] = "/tmp/yoke-pci-XXXXXX";
    assert_true(mkdtemp(folder) != NULL && chdir(folder) == 0);
    assert_int_equal(mkdir("0000:1a:00.0", S_IRWXU), 0);
    write_file("0000:1a:00.0/vendor", "0x10de\n");
    write_file("0000:1a:00.0/device", "0x20b5\n");

    assert_int_equal(pci_device_id(folder, "0000:1A:00.0", 0x10DE), 0x20B5);
    assert_int_equal(pci_device_id(folder, "00000000:1a:00.0", 0x10DE), 0x20B5);
    assert_int_equal(pci_device_id(folder, "0000:1A:00.0", 0x1002), 0);
    assert_int_equal(pci_device_id(folder, "0000:1B:00.0", 0x10DE), 0);

    assert_int_equal(remove("0000:1a:00.0/vendor") | remove("0000:1a:00.0/device") |
                         remove("0000:1a:00.0") | remove(folder),
                     0);
}
