// The one interface between the loader and a layer.
//
// A layer is a dispatch table in front of another. One that is off is not in the chain, and costs
// nothing. To add a layer, define a `struct layer` and name it in layer_list.c.
#ifndef YOKE_LOADER_LAYER_H
#define YOKE_LOADER_LAYER_H

#include "ur_superset.h"

// What a urLoaderInit asks of one layer. Valid during the call that is given it.
struct layer_request {
    uint32_t names; // Bit i is set when the layer's names[i] was enabled.
    // Tells where in the client's source the calling thread's call comes from. May be null.
    ur_code_location_callback_t code_location;
    void *code_location_data;
    // For a client that has a loader of its own in front of Yoke's: an address in that one's code.
    const void *oneapi_loader;
    const void *gateway; // With it, an address in the code that leads from there to Yoke's.
    // The name of the layer of oneAPI's that is behind all of Yoke's, or null.
    const char *device_sanitizer;
    // Where the loader's file is, with a slash at the end. Empty when that is not known, and null
    // without a loader.
    const char *loader_folder;
    const struct release *(*release_at)(const void *caller); // Of any client. Valid for ever.
};

// `start`, `stop` and `add_client` run under the loader's lock. The functions of the layer's table
// run on any thread, with no lock, and are given arguments that nothing has checked, null handles
// included. The loader and its layers share one last error, so what a layer records with fail()
// comes out of urAdapterGetLastError.
struct layer {
    // The names that switch on the layer or a part of it, each starting "UR_LAYER_". Ends with
    // null. All layers together have at most 32.
    const char *const *names;
    // A oneAPI's own loader in the process must not take these names for its layers.
    bool hides_names;

    // Called by every first urLoaderInit, even with no name enabled, because a layer may have
    // switches of its own. To join the chain it sets `*table`, which has every slot filled and
    // stays valid for ever; `next` is where it passes calls on, and does too. To stay out it leaves
    // `*table` null. A failure fails urLoaderInit.
    ur_result_t (*start)(const struct layer_request *request, const struct api_table *next,
                         const struct api_table **table);

    // Called by the last urLoaderTearDown if the layer joined. New calls are refused by then, but
    // `next` still works.
    void (*stop)(void);

    // These two may be null, and are called only if the layer joined. The first tells of each later
    // urLoaderInit, whose request has no names. The second is a yoke_keep_function_t.
    void (*add_client)(const struct layer_request *request);
    void (*keep)(const void *handle_or_allocation);
};

// From the client's side to the adapters'. Ends with null.
extern const struct layer *const layer_list[];

#endif
