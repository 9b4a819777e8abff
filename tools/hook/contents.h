// Gathers what an adapter needs of an image, and decides whether it may run. Thread-safe.
#ifndef YOKE_TOOLS_HOOK_CONTENTS_H
#define YOKE_TOOLS_HOOK_CONTENTS_H

#include "tools/hook/descriptor.h"
#include "util/sycl_image.h"

// Null when no image has the symbol.
typedef const struct image_head *exporter_finder(const struct image_head *importer,
                                                 const char *symbol);

// Whether other images may link to its functions.
bool image_is_exporter(const struct image_head *image);

// Fills the empty `contents`, which points into no image. False when memory ran out.
bool contents_read(const struct image_head *image, exporter_finder *find_exporter,
                   struct sycl_image *contents);

#endif
