// The part of HIP and hiprtc that the front has, under AMD's names. It shares nothing with the
// adapter's declarations, so a mistake in either shows. Streams, events, arrays, modules,
// functions and executable graphs are the CUDA driver's own.
#ifndef YOKE_TEST_DRIVERS_HIP_API_H
#define YOKE_TEST_DRIVERS_HIP_API_H

#include "test/drivers/cuda/api.h"
#include "test/drivers/nvrtc/api.h"

typedef enum {
#define HIP_ERROR(name, value) name = (value),
#include "test/drivers/hip/errors.def"
#undef HIP_ERROR
} hipError_t;

enum {
    hipDevP2PAttrNativeAtomicSupported = 2,
    hipMemAttachGlobal = 1,
    hipMemcpyHostToHost = 0,
    hipMemcpyHostToDevice = 1,
    hipMemcpyDeviceToHost = 2,
    hipMemcpyDeviceToDevice = 3,
    hipMemcpyDefault = 4,
    hipMemoryTypeUnregistered = 0,
    hipMemoryTypeHost = 1,
    hipMemoryTypeDevice = 2,
    hipMemoryTypeManaged = 3,
    hipMemoryTypeArray = 10,
    hipMemoryTypeUnified = 11,
    HIP_LAUNCH_PARAM_END_AS_INT = 3,
};

typedef struct {
    char name[256];
    char unset[112];
    size_t texture_alignment;
    size_t texture_pitch_alignment;
    int unset_switches[8];
    int texture_1d_linear;
    int unset_textures[23];
    int surface_1d;
    int surface_2d[2];
    int surface_3d[3];
    int surface_1d_layered[2];
    char still_unset[616];
    char gcnArchName[256];
    char also_unset[56];
} hipDeviceProp_tR0600;

_Static_assert(sizeof(hipDeviceProp_tR0600) == 1472 &&
                   offsetof(hipDeviceProp_tR0600, gcnArchName) == 1160,
               "AMD's layout");

// AMD's descriptor spells these members out twice, with "src" and "dst" in front.
struct hip_volume {
    size_t x;
    size_t y;
    size_t z;
    size_t level;
    int memory_type;
    const void *host;
    void *device;
    void *array;
    size_t pitch;
    size_t height;
};

typedef struct {
    struct hip_volume from;
    struct hip_volume to;
    size_t width;
    size_t height;
    size_t depth;
} HIP_MEMCPY3D;

_Static_assert(sizeof(HIP_MEMCPY3D) == 184, "AMD's layout");

typedef struct {
    int type;
    int device;
    void *device_pointer;
    void *host_pointer;
    int is_managed;
    unsigned flags;
} hipPointerAttribute_t;

typedef struct {
    int type;
    CUarray array;
    uint64_t other_kinds[6];
} hipResourceDesc;

typedef struct {
    unsigned block[3];
    void **extra;
    CUfunction function;
    unsigned grid[3];
    void **values;
    unsigned shared_bytes;
} hipKernelNodeParams;

typedef struct {
    void *to;
    unsigned element_size;
    size_t height;
    size_t pitch;
    unsigned value;
    size_t width; // In elements.
} hipMemsetParams;

struct hip_pitched {
    void *array;
    size_t at[3];
    void *pointer;
    size_t pitch;
    size_t width;
    size_t height;
};

typedef struct {
    struct hip_pitched from;
    struct hip_pitched to;
    size_t extent[3];
    int direction;
} hipMemcpy3DParms;

typedef struct hip_graph *hipGraph_t;
typedef struct hip_node *hipGraphNode_t;
typedef struct hiprtc_program *hiprtcProgram;

#pragma GCC visibility push(default)
const char *hipGetErrorName(hipError_t error);
hipError_t hipGetLastError(void);
hipError_t hipPeekAtLastError(void);
hipError_t hipInit(unsigned flags);
hipError_t hipRuntimeGetVersion(int *version);
hipError_t hipGetDeviceCount(int *count);
hipError_t hipGetDevice(int *device);
hipError_t hipSetDevice(int device);
hipError_t hipDeviceSynchronize(void);
hipError_t hipDeviceReset(void);
hipError_t hipDeviceGet(int *device, int ordinal);
hipError_t hipDeviceGetName(char *name, int capacity, int device);
hipError_t hipDeviceGetUuid(CUuuid *uuid, int device);
hipError_t hipDeviceGetPCIBusId(char *address, int capacity, int device);
hipError_t hipDeviceTotalMem(size_t *bytes, int device);
hipError_t hipDeviceGetAttribute(int *value, int attribute, int device);
hipError_t hipGetDevicePropertiesR0600(hipDeviceProp_tR0600 *properties, int device);

hipError_t hipMemGetInfo(size_t *available, size_t *total);
hipError_t hipMalloc(void **pointer, size_t size);
hipError_t hipHostMalloc(void **pointer, size_t size, unsigned flags);
hipError_t hipMallocManaged(void **pointer, size_t size, unsigned flags);
hipError_t hipFree(void *pointer);
hipError_t hipHostFree(void *pointer);
hipError_t hipHostRegister(void *pointer, size_t size, unsigned flags);
hipError_t hipHostUnregister(void *pointer);
hipError_t hipDeviceCanAccessPeer(int *answer, int device, int peer);
hipError_t hipDeviceGetP2PAttribute(int *value, int attribute, int device, int peer);
hipError_t hipMemGetAllocationGranularity(size_t *bytes, const CUmemAllocationProp *properties,
                                          int option);
hipError_t hipMemAddressReserve(CUdeviceptr *address, size_t size, size_t alignment,
                                CUdeviceptr wish, unsigned long long flags);
hipError_t hipMemAddressFree(CUdeviceptr address, size_t size);
hipError_t hipMemCreate(uintptr_t *handle, size_t size, const CUmemAllocationProp *properties,
                        unsigned long long flags);
hipError_t hipMemRelease(uintptr_t handle);
hipError_t hipMemExportToShareableHandle(void *file, uintptr_t handle, int kind,
                                         unsigned long long flags);
hipError_t hipMemImportFromShareableHandle(uintptr_t *handle, void *file, int kind);
hipError_t hipIpcGetMemHandle(CUipcMemHandle *handle, void *pointer);
hipError_t hipIpcOpenMemHandle(void **pointer, CUipcMemHandle handle, unsigned flags);
hipError_t hipIpcCloseMemHandle(void *pointer);
hipError_t hipMemMap(CUdeviceptr address, size_t size, size_t offset, uintptr_t handle,
                     unsigned long long flags);
hipError_t hipMemUnmap(CUdeviceptr address, size_t size);
hipError_t hipMemSetAccess(CUdeviceptr address, size_t size, const CUmemAccessDesc *requests,
                           size_t count);
hipError_t hipDeviceEnablePeerAccess(int peer, unsigned flags);
hipError_t hipDeviceDisablePeerAccess(int peer);
hipError_t hipMemcpyAsync(void *to, const void *from, size_t size, int direction, CUstream stream);
hipError_t hipMemcpy2DAsync(void *to, size_t to_pitch, const void *from, size_t from_pitch,
                            size_t width, size_t height, int direction, CUstream stream);
hipError_t hipDrvMemcpy3DAsync(const HIP_MEMCPY3D *copy, CUstream stream);
hipError_t hipMemsetD8Async(void *to, unsigned char value, size_t count, CUstream stream);
hipError_t hipMemsetD16Async(void *to, unsigned short value, size_t count, CUstream stream);
hipError_t hipMemsetD32Async(void *to, int value, size_t count, CUstream stream);
hipError_t hipMemset2DAsync(void *to, size_t pitch, int value, size_t width, size_t height,
                            CUstream stream);
hipError_t hipMemPrefetchAsync(const void *pointer, size_t size, int device, CUstream stream);
hipError_t hipPointerGetAttribute(void *value, int attribute, void *pointer);
hipError_t hipPointerGetAttributes(hipPointerAttribute_t *attributes, const void *pointer);
hipError_t hipMemPtrGetInfo(void *pointer, size_t *size);
hipError_t hipMemAdvise(const void *pointer, size_t size, int advice, int device);

hipError_t hipArray3DCreate(CUarray *array, const CUDA_ARRAY3D_DESCRIPTOR *shape);
hipError_t hipArray3DGetDescriptor(CUDA_ARRAY3D_DESCRIPTOR *shape, CUarray array);
hipError_t hipArrayDestroy(CUarray array);
hipError_t hipCreateSurfaceObject(uint64_t *surface, const hipResourceDesc *resource);
hipError_t hipDestroySurfaceObject(uint64_t surface);
hipError_t hipTexObjectCreate(uint64_t *texture, const CUDA_RESOURCE_DESC *resource,
                              const CUDA_TEXTURE_DESC *sampler, const void *other_format);
hipError_t hipTexObjectDestroy(uint64_t texture);

hipError_t hipDeviceGetStreamPriorityRange(int *least, int *greatest);
hipError_t hipStreamCreateWithPriority(CUstream *stream, unsigned flags, int priority);
hipError_t hipStreamDestroy(CUstream stream);
hipError_t hipStreamQuery(CUstream stream);
hipError_t hipStreamSynchronize(CUstream stream);
hipError_t hipLaunchHostFunc(CUstream stream, CUhostFn function, void *data);
hipError_t hipStreamWaitEvent(CUstream stream, CUevent event, unsigned flags);
hipError_t hipEventCreateWithFlags(CUevent *event, unsigned flags);
hipError_t hipEventDestroy(CUevent event);
hipError_t hipEventRecord(CUevent event, CUstream stream);
hipError_t hipEventQuery(CUevent event);
hipError_t hipEventSynchronize(CUevent event);
hipError_t hipEventElapsedTime(float *milliseconds, CUevent start, CUevent end);

hipError_t hipStreamIsCapturing(CUstream stream, int *status);
hipError_t hipThreadExchangeStreamCaptureMode(int *mode);
hipError_t hipGraphCreate(hipGraph_t *graph, unsigned flags);
hipError_t hipGraphDestroy(hipGraph_t graph);
hipError_t hipGraphAddKernelNode(hipGraphNode_t *node, hipGraph_t graph,
                                 const hipGraphNode_t *predecessors, size_t count,
                                 const hipKernelNodeParams *launch);
hipError_t hipGraphAddMemsetNode(hipGraphNode_t *node, hipGraph_t graph,
                                 const hipGraphNode_t *predecessors, size_t count,
                                 const hipMemsetParams *fill);
hipError_t hipGraphAddMemcpyNode(hipGraphNode_t *node, hipGraph_t graph,
                                 const hipGraphNode_t *predecessors, size_t count,
                                 const hipMemcpy3DParms *copy);
hipError_t hipGraphAddMemcpyNode1D(hipGraphNode_t *node, hipGraph_t graph,
                                   const hipGraphNode_t *predecessors, size_t count, void *to,
                                   const void *from, size_t size, int direction);
hipError_t hipGraphInstantiateWithFlags(CUgraphExec *executable, hipGraph_t graph,
                                        unsigned long long flags);
hipError_t hipGraphExecDestroy(CUgraphExec executable);
hipError_t hipGraphLaunch(CUgraphExec executable, CUstream stream);

hipError_t hipImportExternalMemory(CUexternalMemory *memory,
                                   const CUDA_EXTERNAL_MEMORY_HANDLE_DESC *description);
hipError_t hipExternalMemoryGetMappedBuffer(void **pointer, CUexternalMemory memory,
                                            const CUDA_EXTERNAL_MEMORY_BUFFER_DESC *part);
hipError_t hipDestroyExternalMemory(CUexternalMemory memory);

hipError_t hipModuleLoadData(CUmodule *module, const void *image);
hipError_t hipModuleUnload(CUmodule module);
hipError_t hipModuleGetFunction(CUfunction *function, CUmodule module, const char *name);
hipError_t hipModuleGetGlobal(void **address, size_t *size, CUmodule module, const char *name);
hipError_t hipFuncGetAttribute(int *value, int attribute, CUfunction function);
hipError_t hipModuleOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, CUfunction function,
                                                              int block_size, size_t shared_bytes);
hipError_t hipModuleLaunchKernel(CUfunction function, unsigned grid_x, unsigned grid_y,
                                 unsigned grid_z, unsigned block_x, unsigned block_y,
                                 unsigned block_z, unsigned shared_bytes, CUstream stream,
                                 void **values, void **extra);
hipError_t hipModuleLaunchCooperativeKernel(CUfunction function, unsigned grid_x, unsigned grid_y,
                                            unsigned grid_z, unsigned block_x, unsigned block_y,
                                            unsigned block_z, unsigned shared_bytes,
                                            CUstream stream, void **values);

const char *hiprtcGetErrorString(nvrtcResult result);
nvrtcResult hiprtcVersion(int *major, int *minor);
nvrtcResult hiprtcCreateProgram(hiprtcProgram *program, const char *source, const char *name,
                                int header_count, const char *const *headers,
                                const char *const *header_names);
nvrtcResult hiprtcDestroyProgram(hiprtcProgram *program);
nvrtcResult hiprtcCompileProgram(hiprtcProgram program, int count, const char *const *options);
nvrtcResult hiprtcGetProgramLogSize(hiprtcProgram program, size_t *size);
nvrtcResult hiprtcGetProgramLog(hiprtcProgram program, char *log);
nvrtcResult hiprtcGetCodeSize(hiprtcProgram program, size_t *size);
nvrtcResult hiprtcGetCode(hiprtcProgram program, char *code);
#pragma GCC visibility pop

#endif
