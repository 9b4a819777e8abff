// Loader configs. They work before urLoaderInit, and may be released straight after it.
#ifndef YOKE_LOADER_CONFIG_H
#define YOKE_LOADER_CONFIG_H

#include "loader/layer.h"

// Copies what the config asks of the layers. Needs the loader's lock.
ur_result_t config_read(ur_loader_config_handle_t config, struct layer_request *request);

#endif
