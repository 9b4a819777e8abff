#include "adapters/stream/pci.h"

#include "util/file.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

struct pci_address pci_parse_address(const char *text) {
    struct pci_address address;
    char *end;
    address.domain = strtoul(text, &end, 16);
    address.bus = strtoul(end + (*end == ':'), &end, 16);
    address.slot = strtoul(end + (*end == ':'), &end, 16);
    address.function = strtoul(end + (*end == '.'), &end, 16);
    return address;
}

static uint32_t read_number(const char *folder, const char *address, const char *name) {
    // Drivers differ from Linux in the case of the digits, and in how many the domain has.
    struct pci_address place = pci_parse_address(address);
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%04lx:%02lx:%02lx.%lx/%s", folder, place.domain, place.bus,
             place.slot, place.function, name);
    SCOPED_TEXT(digits);
    return file_read_path(path, &digits) ? (uint32_t)strtoul(text_string(&digits), NULL, 16) : 0;
}

uint32_t pci_device_id(const char *folder, const char *address, uint32_t vendor_id) {
    return read_number(folder, address, "vendor") == vendor_id
               ? read_number(folder, address, "device")
               : 0;
}
