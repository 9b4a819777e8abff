// The HIP front's imported memory. Unlike CUDA, HIP leaves the descriptor open, and says that
// memory has run out whatever is wrong with the file.
#include "test/drivers/hip/front.h"

#include <fcntl.h>
#include <unistd.h>

hipError_t hipImportExternalMemory(CUexternalMemory *memory,
                                   const CUDA_EXTERNAL_MEMORY_HANDLE_DESC *description) {
    REQUIRE(description != NULL, hipErrorInvalidValue);
    TRY(front_enter_device());
    CUDA_EXTERNAL_MEMORY_HANDLE_DESC own = *description;
    own.handle.fd = fcntl(description->handle.fd, F_DUPFD_CLOEXEC, 0);
    CUresult result = cuda.cuImportExternalMemory(memory, &own);
    // CUDA has closed it if it has come to look at it.
    if (result != CUDA_SUCCESS && result != CUDA_ERROR_UNKNOWN) {
        close(own.handle.fd);
    }
    return front_translate(result == CUDA_ERROR_UNKNOWN ? CUDA_ERROR_OUT_OF_MEMORY : result);
}

hipError_t hipExternalMemoryGetMappedBuffer(void **pointer, CUexternalMemory memory,
                                            const CUDA_EXTERNAL_MEMORY_BUFFER_DESC *part) {
    FORWARD_ON_DEVICE(cuExternalMemoryGetMappedBuffer((CUdeviceptr *)pointer, memory, part));
}

hipError_t hipDestroyExternalMemory(CUexternalMemory memory) {
    FORWARD_RELEASE(cuDestroyExternalMemory(memory));
}
