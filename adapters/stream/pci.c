#include "adapters/stream/pci.h"

#include "util/file.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

static uint32_t read_number(const char *folder, const char *address, const char *name) {
    // Drivers differ from Linux in the case of the digits, and in how many the domain has.
    char *end;
    unsigned long domain = strtoul(address, &end, 16);
    unsigned long bus = strtoul(end + (*end == ':'), &end, 16);
    unsigned long slot = strtoul(end + (*end == ':'), &end, 16);
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%04lx:%02lx:%02lx%s/%s", folder, domain, bus, slot, end, name);
    SCOPED_TEXT(digits);
    return file_read_path(path, &digits) ? (uint32_t)strtoul(text_string(&digits), NULL, 16) : 0;
}

uint32_t pci_device_id(const char *folder, const char *address, uint32_t vendor_id) {
    return read_number(folder, address, "vendor") == vendor_id
               ? read_number(folder, address, "device")
               : 0;
}
