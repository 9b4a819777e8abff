// `yoke info`: the adapters, their devices, and the reason for each absence.
#include "tools/command.h"
#include "tools/inventory.h"
#include "tools/library_path.h"
#include "tools/program_oneapi.h"
#include "ur_names.h"
#include "util/process.h"
#include "util/settings.h"
#include "util/text.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <yoke/extensions.h>
#include <yoke/places.h>

static const char *const state_names[] = {
    [ADAPTER_READY] = "ready",
    [ADAPTER_NO_DEVICE] = "no device",
    [ADAPTER_SKIPPED] = "skipped",
    [ADAPTER_NOT_LOADED] = "not loaded",
};

static const char *const state_colours[] = {
    [ADAPTER_READY] = "\033[1;32m",
    [ADAPTER_NO_DEVICE] = "\033[1;33m",
    [ADAPTER_SKIPPED] = "\033[1;31m",
    [ADAPTER_NOT_LOADED] = "\033[1m",
};

static const char *const unified_memory_names[] = {
    [YOKE_UNIFIED_OFF] = "off",
    [YOKE_UNIFIED_COHERENT] = "coherent",
    [YOKE_UNIFIED_EMULATED] = "emulated",
};

struct device_details {
    uint32_t compute_units;
    uint64_t memory_bytes;
    const char *unified_memory; // Null when the setting is malformed; yoke_error() says how.
    // Why portable source cannot be built, or null. Valid until the next call to the adapter.
    const char *source_obstacle;
    bool takes_spirv;
    char spirv_obstacle[1024]; // Empty unless installing something would change that.
};

static struct device_details details_of(ur_adapter_handle_t adapter, ur_device_handle_t device) {
    struct device_details details = {0};
    urDeviceGetInfo(device, UR_DEVICE_INFO_MAX_COMPUTE_UNITS, sizeof details.compute_units,
                    &details.compute_units, NULL);
    urDeviceGetInfo(device, UR_DEVICE_INFO_GLOBAL_MEM_SIZE, sizeof details.memory_bytes,
                    &details.memory_bytes, NULL);
    yoke_unified_memory_t mode;
    if (yoke_unified_memory(device, &mode) == YOKE_OK) {
        details.unified_memory = unified_memory_names[mode];
    }
    size_t versions_size = 0;
    urDeviceGetInfo(device, UR_DEVICE_INFO_IL_VERSION, 0, NULL, &versions_size);
    details.takes_spirv = versions_size > 1;
    urDeviceGetInfo(device, YOKE_DEVICE_INFO_SPIRV_OBSTACLE, sizeof details.spirv_obstacle,
                    details.spirv_obstacle, NULL);
    ur_bool_t builds = false;
    if (urDeviceGetInfo(device, YOKE_DEVICE_INFO_PORTABLE_SOURCE_SUPPORT, sizeof builds, &builds,
                        NULL) != UR_RESULT_SUCCESS) {
        details.source_obstacle = "only Yoke's own adapters build it";
    } else if (!builds) {
        details.source_obstacle =
            inventory_explain(adapter, UR_RESULT_ERROR_COMPILER_NOT_AVAILABLE);
    }
    return details;
}

static void write_device(struct text *out, ur_adapter_handle_t adapter,
                         const struct inventory_device *device) {
    struct device_details details = details_of(adapter, device->handle);
    text_format(out, "  [%s] %s%s\n", device->selector, device->name,
                device->selected ? "" : " (hidden by ONEAPI_DEVICE_SELECTOR)");
    text_format(out, "    %s, %" PRIu32 " compute units, %.1f GiB\n", device->type,
                details.compute_units, (double)details.memory_bytes / (1 << 30));
    text_format(out, "    platform: %s, driver %s\n", device->platform, device->driver);
    text_format(out, "    unified memory: %s\n",
                details.unified_memory ? details.unified_memory : yoke_error());
    text_format(out, "    portable source: %s%s\n", details.source_obstacle ? "no: " : "yes",
                details.source_obstacle ? details.source_obstacle : "");
    text_format(out, "    SPIR-V: %s%s%s\n", details.takes_spirv ? "yes" : "no",
                *details.spirv_obstacle ? ": " : "", details.spirv_obstacle);
}

static void write_field(struct text *out, const char *label, const char *value) {
    if (value && *value) {
        text_format(out, "  %s: %s\n", label, value);
    }
}

// `oneapi` is null unless a program was named, and empty when that starts with no oneAPI.
static void write_inventory(struct text *out, const struct inventory *inventory, const char *loader,
                            const char *oneapi) {
    text_format(out, "Yoke " YOKE_VERSION ", for oneAPI " API_RELEASES_TEXT "\nloader: %s\n",
                loader);
    if (oneapi) {
        text_format(out, "the program's oneAPI: %s\n",
                    *oneapi ? oneapi
                            : "none at its start; if it opens one later, "
                              "'yoke run --show-adapters' tells what that gets");
    }
    bool in_colour = command_may_colour();
    for (size_t i = 0; i < inventory->adapter_count; i++) {
        const struct inventory_adapter *adapter = &inventory->adapters[i];
        text_format(out, "\n%s%s: %s%s\n", in_colour ? state_colours[adapter->state] : "",
                    adapter->name, state_names[adapter->state], in_colour ? "\033[0m" : "");
        write_field(out, "file", adapter->path);
        write_field(out, "why", adapter->reason);
        write_field(out, "remedy", adapter->remedy);
        if (!oneapi && adapter->state == ADAPTER_READY &&
            strcmp(adapter->name, "level_zero") == 0) {
            write_field(out, "note",
                        "a SYCL program may keep its own oneAPI's adapter; "
                        "'yoke info --for PROGRAM' tells");
        }
        ARRAY_FOR_EACH(device, &adapter->devices) {
            write_device(out, adapter->handle, device);
        }
    }
}

// `before` is the punctuation that precedes the member. An absent or empty value is null.
static void json_member(struct text *out, const char *before, const char *key, const char *value) {
    text_format(out, "%s\"%s\": ", before, key);
    if (value && *value) {
        text_add_json(out, value);
    } else {
        text_add(out, "null");
    }
}

static void json_device(struct text *out, ur_adapter_handle_t adapter,
                        const struct inventory_device *device) {
    struct device_details details = details_of(adapter, device->handle);
    json_member(out, "\n    {", "selector", device->selector);
    json_member(out, ", ", "name", device->name);
    json_member(out, ", ", "type", device->type);
    json_member(out, ", ", "platform", device->platform);
    json_member(out, ", ", "driver", device->driver);
    text_format(out, ", \"compute_units\": %" PRIu32 ", \"memory_bytes\": %" PRIu64,
                details.compute_units, details.memory_bytes);
    text_format(out, ", \"selected\": %s, \"portable_source\": %s",
                device->selected ? "true" : "false", details.source_obstacle ? "false" : "true");
    json_member(out, ", ", "portable_source_reason", details.source_obstacle);
    text_format(out, ", \"spirv\": %s", details.takes_spirv ? "true" : "false");
    json_member(out, ", ", "spirv_reason", details.spirv_obstacle);
    json_member(out, ", ", "unified_memory", details.unified_memory);
    text_add(out, "}");
}

static void json_inventory(struct text *out, const struct inventory *inventory, const char *loader,
                           const char *oneapi) {
    json_member(out, "{", "version", YOKE_VERSION);
    json_member(out, ", ", "serves", "oneAPI " API_RELEASES_TEXT);
    json_member(out, ", ", "loader", loader);
    json_member(out, ", ", "program_oneapi", oneapi);
    text_add(out, ", \"adapters\": [");
    for (size_t i = 0; i < inventory->adapter_count; i++) {
        const struct inventory_adapter *adapter = &inventory->adapters[i];
        json_member(out, i > 0 ? ",\n  {" : "\n  {", "name", adapter->name);
        json_member(out, ", ", "state", state_names[adapter->state]);
        json_member(out, ", ", "file", adapter->path);
        json_member(out, ", ", "reason", adapter->reason);
        json_member(out, ", ", "remedy", adapter->remedy);
        text_add(out, ", \"devices\": [");
        ARRAY_FOR_EACH(device, &adapter->devices) {
            text_add(out, device > adapter->devices.items ? "," : "");
            json_device(out, adapter->handle, device);
        }
        text_add(out, "]}");
    }
    text_add(out, "\n]}\n");
}

static int report_devices(struct text *out, bool as_json, const char *oneapi) {
    struct inventory inventory;
    ur_result_t result = inventory_init(&inventory);
    char *loader = library_path(LOADER_SONAME);
    const char *loader_name = loader ? loader : LOADER_SONAME;
    if (result != UR_RESULT_SUCCESS) {
        command_complain(&info_command, "cannot ask %s for its adapters: %s", loader_name,
                         inventory_explain(NULL, result));
    } else if (as_json) {
        json_inventory(out, &inventory, loader_name, oneapi);
    } else {
        write_inventory(out, &inventory, loader_name, oneapi);
        text_add(out, inventory.selected_count > 0 ? "" : "\nNo device is available.\n");
    }
    int status = inventory.selected_count > 0 ? EXIT_SUCCESS : EXIT_FAILURE;
    free(loader);
    inventory_deinit(&inventory);
    return status;
}

static int report_for_program(struct text *out, bool as_json, const char *program) {
    SCOPED_TEXT(path);
    SCOPED_TEXT(oneapi);
    int cause = process_find(program, &path);
    if (cause != 0) {
        command_complain(&info_command, "--for %s: %s", program, strerror(cause));
        return EXIT_USAGE;
    }
    program_oneapi_find(path.data, &oneapi);
    program_oneapi_enter(text_string(&oneapi));
    return report_devices(out, as_json, text_string(&oneapi));
}

static void write_settings(struct text *out) {
    for (enum setting i = 0; i < SETTING_COUNT; i++) {
        const struct setting_description *setting = setting_describe(i);
        text_format(out, "%s%s (%s)\n  %s\n", i > 0 ? "\n" : "", setting->name, setting->type,
                    setting->help);
        write_field(out, "default", setting->fallback);
        write_field(out, "set to", getenv(setting->name));
    }
}

static void json_settings(struct text *out) {
    text_add(out, "{\"settings\": [");
    for (enum setting i = 0; i < SETTING_COUNT; i++) {
        const struct setting_description *setting = setting_describe(i);
        json_member(out, i > 0 ? ",\n  {" : "\n  {", "name", setting->name);
        json_member(out, ", ", "type", setting->type);
        json_member(out, ", ", "default", setting->fallback);
        json_member(out, ", ", "value", getenv(setting->name));
        json_member(out, ", ", "help", setting->help);
        text_add(out, "}");
    }
    text_add(out, "\n]}\n");
}

static int run_info(int count, char **arguments) {
    const char *program = NULL;
    bool as_json = false;
    bool wants_settings = false;
    const struct command_option options[] = {
        {"for", .text = &program},
        {"json", .flag = &as_json},
        {"settings", .flag = &wants_settings},
        {0},
    };
    command_read_options(&info_command, count, arguments, options, NULL);

    SCOPED_TEXT(out);
    int status = EXIT_SUCCESS;
    if (!wants_settings) {
        status = program ? report_for_program(&out, as_json, program)
                         : report_devices(&out, as_json, NULL);
    } else if (as_json) {
        json_settings(&out);
    } else {
        write_settings(&out);
    }
    if (out.failed) {
        command_complain(&info_command, "out of memory");
        status = EXIT_FAILURE;
    } else {
        fputs(text_string(&out), stdout);
    }
    return status;
}

const struct command info_command = {
    .name = "info",
    .summary = "List the adapters and devices, and say why any is missing",
    .help = "Usage: yoke info [--for PROGRAM] [--json] [--settings]\n"
            "\n"
            "Lists every adapter that the loader tried, with its file and its devices. For one\n"
            "that has no device, says why and what to do. A terminal gets colour, unless\n"
            "NO_COLOR is set.\n"
            "\n"
            "Options:\n"
            "  --for PROGRAM   List what PROGRAM gets under 'yoke run', where it keeps the Level\n"
            "                  Zero adapter of its own oneAPI.\n"
            "  --json          Print JSON.\n"
            "  --settings      List the environment variables that Yoke reads instead.\n"
            "  -h, --help      Print this help.\n"
            "\n"
            "Examples:\n"
            "  yoke info\n"
            "  yoke info --for ./simulation\n"
            "  yoke info --json | jq -r '.adapters[].devices[].selector'\n"
            "  ONEAPI_DEVICE_SELECTOR='*:gpu' yoke info >/dev/null && echo there is a GPU\n"
            "\n"
            "Exit status: 0 when a device is available, 1 when none is, 2 for bad usage.\n",
    .run = run_info,
};
