// What Linux says about a device on the PCI bus. Thread-safe.
#ifndef YOKE_STREAM_PCI_H
#define YOKE_STREAM_PCI_H

#include <stdint.h>

#define PCI_DEVICES_FOLDER "/sys/bus/pci/devices"

struct pci_address {
    unsigned long domain;
    unsigned long bus;
    unsigned long slot;
    unsigned long function;
};

struct pci_address pci_parse_address(const char *text);

// The id of the device at `address` ("0000:1A:00.0"), or 0 unless the folder lists one of that
// vendor's there.
uint32_t pci_device_id(const char *folder, const char *address, uint32_t vendor_id);

#endif
