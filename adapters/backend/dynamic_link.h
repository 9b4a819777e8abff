// The backend interface: linking modules that are loaded already.
// Optional feature dynamic_link: "links no built programs".
#ifndef YOKE_BACKEND_DYNAMIC_LINK_H
#define YOKE_BACKEND_DYNAMIC_LINK_H

#include "adapters/backend/module.h"

extern const bool backend_has_dynamic_linking;

// Resolves the modules' imports with each other's exports. They are distinct, and of one device.
// Core destroys none of them while another is in use. A symbol that stays unresolved is
// PROGRAM_LINK_FAILURE, with the driver's words in `log`.
ur_result_t backend_modules_link(struct backend_module *const *modules, uint32_t count,
                                 struct text *log);

#endif
