// What the code takes for granted. A build with -Dinvariants=true, as the tests have, aborts where
// one is false. Other builds never evaluate them.
#ifndef YOKE_UTIL_INVARIANT_H
#define YOKE_UTIL_INVARIANT_H

#include <assert.h>

#ifdef YOKE_CHECKS_INVARIANTS
#define INVARIANT(condition) assert(condition)
#else
#define INVARIANT(condition) ((void)(0 && (condition)))
#endif

#endif
