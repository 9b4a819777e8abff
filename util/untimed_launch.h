// How the tracing layer tells one of Yoke's adapters that nobody will ask for a launch's times, on
// a queue with profiling. These values are Yoke's own, and no part of its public API.
#ifndef YOKE_UTIL_UNTIMED_LAUNCH_H
#define YOKE_UTIL_UNTIMED_LAUNCH_H

#include <yoke/extensions.h>

// [ur_bool_t] Whether the device's adapter takes the next two.
#define DEVICE_INFO_TAKES_UNTIMED_LAUNCHES ((ur_device_info_t)YOKE_EXTENSION_LAST)
// In a list of launch properties, with no value.
#define LAUNCH_PROPERTY_ID_UNTIMED ((ur_kernel_launch_property_id_t)YOKE_EXTENSION_LAST)
// A ur_base_properties_t in a chain of them.
#define STRUCTURE_TYPE_UNTIMED_LAUNCH ((ur_structure_type_t)YOKE_EXTENSION_LAST)

#endif
