#include "loader/layer_chain.h"

#include "loader/client.h"
#include "loader/dispatch.h"
#include "loader/folders.h"
#include "loader/lifetime.h"
#include "util/error.h"
#include "util/log.h"

#include <string.h>

static uint32_t started_layers; // A bit for each member of layer_list.

void layer_chain_list_names(struct text *names) {
    for (const struct layer *const *layer = layer_list; *layer; layer++) {
        for (const char *const *name = (*layer)->names; *name; name++) {
            text_format(names, "%s%s", names->size > 0 ? ";" : "", *name);
        }
    }
}

ur_result_t layer_chain_enable(struct span name, uint32_t *names) {
    uint32_t bit = 1;
    for (const struct layer *const *layer = layer_list; *layer; layer++) {
        for (const char *const *known = (*layer)->names; *known; known++, bit <<= 1) {
            if (span_is(name, *known) || span_is(name, *known + strlen("UR_LAYER_"))) {
                *names |= bit;
                return UR_RESULT_SUCCESS;
            }
        }
    }
    struct text known = {0};
    layer_chain_list_names(&known);
    ur_result_t result =
        fail(UR_RESULT_ERROR_LAYER_NOT_PRESENT, "Yoke has no layer \"%.*s\"; its layers are: %s",
             SPAN_FORMAT(name), known.size > 0 ? text_string(&known) : "none");
    text_deinit(&known);
    return result;
}

static void enable_from_environment(uint32_t *names) {
    for (struct span rest = span_of(setting_text(SETTING_UR_ENABLE_LAYERS)); rest.length > 0;) {
        struct span name = span_take(&rest, ";,: ");
        if (name.length > 0 && layer_chain_enable(name, names) != UR_RESULT_SUCCESS) {
            setting_complain(SETTING_UR_ENABLE_LAYERS, "%s", error_last()->message);
        }
    }
}

// Starts the layers from `index` on, the last first, because each needs the table behind it.
static ur_result_t start_from(size_t index, struct layer_request request,
                              const struct api_table **first) {
    const struct layer *layer = layer_list[index];
    if (!layer) {
        return UR_RESULT_SUCCESS;
    }
    struct layer_request own = request;
    own.names = 0;
    for (size_t i = 0; layer->names[i]; i++, request.names >>= 1) {
        own.names |= (request.names & 1) << i;
    }
    TRY(start_from(index + 1, request, first));

    const struct api_table *table = NULL;
    TRY(layer->start(&own, *first ? *first : &dispatch_to_adapters, &table));
    if (table) {
        log_info("layer %s is in front of %s", layer->names[0],
                 *first ? "the layers above" : "the adapters");
        started_layers |= 1U << index;
        *first = table;
    }
    return UR_RESULT_SUCCESS;
}

ur_result_t layer_chain_start(struct layer_request request, const struct api_table **first) {
    ASSERT_LOADER_LOCKED();
    enable_from_environment(&request.names);
    request.loader_folder = folder_of_loader();
    request.release_at = client_release_at;
    ur_result_t result = start_from(0, request, first);
    if (result != UR_RESULT_SUCCESS) {
        layer_chain_stop();
    }
    return result;
}

void layer_chain_stop(void) {
    ASSERT_LOADER_LOCKED();
    for (size_t index = 0; layer_list[index]; index++) {
        if (started_layers & 1U << index) {
            layer_list[index]->stop();
        }
    }
    started_layers = 0;
}

void layer_chain_add_client(struct layer_request request) {
    ASSERT_LOADER_LOCKED();
    request.names = 0;
    for (size_t index = 0; layer_list[index]; index++) {
        if (started_layers & 1U << index && layer_list[index]->add_client) {
            layer_list[index]->add_client(&request);
        }
    }
}

void layer_chain_keep(const void *handle_or_allocation) {
    for (size_t index = 0; layer_list[index]; index++) {
        if (started_layers & 1U << index && layer_list[index]->keep) {
            layer_list[index]->keep(handle_or_allocation);
        }
    }
}
