// A vendor's launch calls so deep that the processor forgets where the frames above it return to,
// and mispredicts each. So the functions on a repeated launch's way to the driver share one frame.
#ifndef YOKE_UTIL_FOLDING_H
#define YOKE_UTIL_FOLDING_H

// On a definition. Link-time optimisation carries it to the callers in other files.
#define FOLDED inline __attribute__((always_inline))

#endif
