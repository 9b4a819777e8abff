// The types and constants of HIP that only this binding uses, under AMD's names. They are the same
// in ROCm 6 and 7. test/bindings compares each with hip_runtime_api.h.
#ifndef YOKE_HIP_API_H
#define YOKE_HIP_API_H

#include "adapters/stream/driver.h"

enum {
    hipDeviceAttributeImageSupport = 10014,
    hipDevP2PAttrNativeAtomicSupported = 2,

    hipMemcpyHostToHost = 0,
    hipMemcpyHostToDevice = 1,
    hipMemcpyDeviceToHost = 2,
    hipMemcpyDeviceToDevice = 3,
    hipMemcpyDefault = 4,
    hipMemoryTypeUnregistered = 0,
    hipMemoryTypeDevice = 2,
    hipMemoryTypeArray = 10,
};

typedef struct {
    char name[256];
    size_t unused_before[14];
    size_t textureAlignment;
    size_t texturePitchAlignment;
    int unused_switches[8];
    int maxTexture1DLinear;
    int unused_textures[23];
    int maxSurface1D;
    int maxSurface2D[2];
    int maxSurface3D[3];
    int maxSurface1DLayered[2];
    size_t unused_between[77];
    char gcnArchName[256];
    size_t unused_after[7];
} hipDeviceProp_tR0600;

typedef struct {
    size_t srcXInBytes;
    size_t srcY;
    size_t srcZ;
    size_t srcLOD;
    int srcMemoryType;
    const void *srcHost;
    void *srcDevice;
    void *srcArray;
    size_t srcPitch;
    size_t srcHeight;
    size_t dstXInBytes;
    size_t dstY;
    size_t dstZ;
    size_t dstLOD;
    int dstMemoryType;
    void *dstHost;
    void *dstDevice;
    void *dstArray;
    size_t dstPitch;
    size_t dstHeight;
    size_t WidthInBytes;
    size_t Height;
    size_t Depth;
} HIP_MEMCPY3D;

typedef struct {
    int type;
    int device;
    void *devicePointer;
    void *hostPointer;
    int isManaged;
    unsigned allocationFlags;
} hipPointerAttribute_t;

typedef struct {
    int resType;
    void *res[7]; // A union, which starts with the array.
} hipResourceDesc;

typedef struct {
    unsigned x;
    unsigned y;
    unsigned z;
} dim3;

typedef struct {
    dim3 blockDim;
    void **extra;
    void *func;
    dim3 gridDim;
    void **kernelParams;
    unsigned sharedMemBytes;
} hipKernelNodeParams;

typedef struct {
    void *dst;
    unsigned elementSize;
    size_t height;
    size_t pitch;
    unsigned value;
    size_t width;
} hipMemsetParams;

typedef struct {
    void *ptr;
    size_t pitch;
    size_t xsize;
    size_t ysize;
} hipPitchedPtr;

typedef struct {
    size_t width;
    size_t height;
    size_t depth;
} hipExtent;

typedef struct {
    void *unused_source_array[4];
    hipPitchedPtr srcPtr;
    void *unused_target_array[4];
    hipPitchedPtr dstPtr;
    hipExtent extent;
    int kind;
} hipMemcpy3DParms;

#endif
