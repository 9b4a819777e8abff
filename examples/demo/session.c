#include "session.h"

#include "demo.kernels.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <yoke/extensions.h>

#define MOST_ELEMENTS (32U << 20)
#define LARGEST_GROUP 128

static const char *last_error(const struct session *session) {
    const char *message = NULL;
    int32_t vendor_code = 0;
    urAdapterGetLastError(session->adapter, &message, &vendor_code);
    return message ? message : "";
}

bool session_check(const struct session *session, ur_result_t result, const char *call) {
    if (result != UR_RESULT_SUCCESS) {
        printf("  FAILED: %.*s gave error %d: %s\n", (int)strcspn(call, "("), call, (int)result,
               last_error(session));
    }
    return result == UR_RESULT_SUCCESS;
}

const char *session_obstacle(const struct session *session) {
    ur_bool_t builds_source = false;
    if (urDeviceGetInfo(session->device, YOKE_DEVICE_INFO_PORTABLE_SOURCE_SUPPORT,
                        sizeof builds_source, &builds_source, NULL) != UR_RESULT_SUCCESS) {
        return "only Yoke's own adapters build portable source";
    }
    if (!builds_source) {
        return last_error(session);
    }
    ur_device_usm_access_capability_flags_t access = 0;
    urDeviceGetInfo(session->device, UR_DEVICE_INFO_USM_DEVICE_SUPPORT, sizeof access, &access,
                    NULL);
    return access ? NULL : "it has no device USM";
}

static bool choose_sizes(struct session *session) {
    size_t group_limit = 0;
    uint64_t memory = 0;
    CHECK(session, urDeviceGetInfo(session->device, UR_DEVICE_INFO_MAX_WORK_GROUP_SIZE,
                                   sizeof group_limit, &group_limit, NULL));
    CHECK(session, urDeviceGetInfo(session->device, UR_DEVICE_INFO_GLOBAL_MEM_SIZE, sizeof memory,
                                   &memory, NULL));
    session->group_size = LARGEST_GROUP;
    while (session->group_size > group_limit && session->group_size > 1) {
        session->group_size /= 2;
    }
    session->count = MOST_ELEMENTS;
    while (session->count * sizeof(float) > memory / 8 && session->count > LARGEST_GROUP) {
        session->count /= 2;
    }
    return true;
}

static bool build_kernels(struct session *session) {
    yoke_program_source_t source = {.stype = YOKE_STRUCTURE_TYPE_PROGRAM_SOURCE,
                                    .pFileName = "demo.kernels"};
    ur_program_properties_t properties = {.stype = UR_STRUCTURE_TYPE_PROGRAM_PROPERTIES,
                                          .pNext = &source};
    CHECK(session, urProgramCreateWithIL(session->context, demo_kernels, strlen(demo_kernels),
                                         &properties, &session->program));
    char options[64];
    snprintf(options, sizeof options, "-DGROUP_SIZE=%zu", session->group_size);
    CHECK(session, urProgramBuild(session->context, session->program, options));
    CHECK(session, urKernelCreate(session->program, "saxpy", &session->saxpy));
    CHECK(session, urKernelCreate(session->program, "sum", &session->sum));
    return true;
}

bool session_open(struct session *session) {
    if (!choose_sizes(session)) {
        return false;
    }
    CHECK(session, urContextCreate(1, &session->device, NULL, &session->context));
    CHECK(session, urQueueCreate(session->context, session->device, NULL, &session->queue));
    size_t bytes = session->count * sizeof(float);
    CHECK(session,
          urUSMDeviceAlloc(session->context, session->device, NULL, NULL, bytes, &session->x));
    CHECK(session,
          urUSMDeviceAlloc(session->context, session->device, NULL, NULL, bytes, &session->y));
    session->staging = malloc(bytes);
    if (!session->staging) {
        puts("  FAILED: out of host memory");
        return false;
    }
    return build_kernels(session);
}

void session_close(struct session *session) {
    if (session->sum) {
        urKernelRelease(session->sum);
    }
    if (session->saxpy) {
        urKernelRelease(session->saxpy);
    }
    if (session->program) {
        urProgramRelease(session->program);
    }
    if (session->y) {
        urUSMFree(session->context, session->y);
    }
    if (session->x) {
        urUSMFree(session->context, session->x);
    }
    if (session->queue) {
        urQueueRelease(session->queue);
    }
    if (session->context) {
        urContextRelease(session->context);
    }
    free(session->staging);
}
