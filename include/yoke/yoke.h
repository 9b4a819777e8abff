// libyoke: places, memory spaces, blocks and parallel loops over the Unified Runtime.
//
// Every function may be called from any thread. The macros need gcc or clang, and C11 or C++17.
// A name that ends in an underscore serves those macros, and is not for direct use.
#ifndef YOKE_YOKE_H
#define YOKE_YOKE_H

#include <yoke/algorithms.h>
#include <yoke/blocks.h>
#include <yoke/loops.h>
#include <yoke/memory.h>
#include <yoke/places.h>
#include <yoke/sources.h>
#include <yoke/status.h>
#include <yoke/streams.h>

#endif
