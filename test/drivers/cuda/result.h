// Early returns for functions that give a CUresult.
#ifndef YOKE_TEST_DRIVERS_CUDA_RESULT_H
#define YOKE_TEST_DRIVERS_CUDA_RESULT_H

#include "test/drivers/cuda/api.h"

#define TRY(expression)                                                                            \
    do {                                                                                           \
        CUresult tried = (expression);                                                             \
        if (tried != CUDA_SUCCESS) {                                                               \
            return tried;                                                                          \
        }                                                                                          \
    } while (0)

#define REQUIRE(condition, error)                                                                  \
    do {                                                                                           \
        if (!(condition)) {                                                                        \
            return (error);                                                                        \
        }                                                                                          \
    } while (0)

#endif
