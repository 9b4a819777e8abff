// A library that links the CUDA driver, and so never opens it.
#include "test/drivers/cuda/api.h"

CUresult neighbour_start(void);

CUresult neighbour_start(void) {
    return cuInit(0);
}
