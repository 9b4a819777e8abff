// An adapter file for the folder of someone else's libsycl. It leads to Yoke's adapter for one
// backend when ONEAPI_DEVICE_SELECTOR names that backend, and otherwise loads nothing.
//
// A program that asks for any GPU, or chooses before its kernels are loaded, could otherwise get a
// device that it has no code for. So an adapter that is merely installed must not offer one.
#ifndef YOKE_OPT_IN_H
#define YOKE_OPT_IN_H

#include "util/earlier_loader.h"

// What stands for the getter of that name: the real adapter's, or one that offers no device. It
// must be given the loader's own pointer, since an adapter tells the layout from the addresses.
// Never null. Thread-safe.
table_getter *opt_in_find_getter(const char *name);

#endif
