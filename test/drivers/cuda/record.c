#include "test/drivers/cuda/record.h"

#include <stdio.h>
#include <string.h>

struct simulator_launch recorded_launch;

static void print_triple(FILE *file, const char *name, const unsigned values[3]) {
    fprintf(file, "\"%s\": [%u, %u, %u], ", name, values[0], values[1], values[2]);
}

static CUresult append_to_file(const char *path, CUfunction function,
                               const struct simulator_launch *launch) {
    FILE *file = fopen(path, "ae");
    REQUIRE(file != NULL, CUDA_ERROR_OPERATING_SYSTEM);
    fprintf(file, "{\"function\": \"%s\", \"device\": %d, ", function->name, launch->device);
    fprintf(file, "\"ptx_count\": %u, ", function->ptx_count);
    print_triple(file, "grid", launch->shape.grid);
    print_triple(file, "block", launch->shape.block);
    print_triple(file, "cluster", launch->shape.cluster);
    fprintf(file, "\"shared_bytes\": %u, \"cooperative\": %s, \"arguments\": [",
            launch->shape.shared_bytes, launch->shape.cooperative ? "true" : "false");
    for (uint32_t i = 0; i < function->parameter_count; i++) {
        fputs(i == 0 ? "\"" : ", \"", file);
        for (uint32_t byte = 0; byte < function->parameters[i].size; byte++) {
            fprintf(file, "%02x", launch->arguments[function->parameters[i].offset + byte]);
        }
        fputc('"', file);
    }
    fputs("]}\n", file);
    return fclose(file) == 0 ? CUDA_SUCCESS : CUDA_ERROR_OPERATING_SYSTEM;
}

CUresult record_launch(CUfunction function, const struct launch_shape *shape,
                       const char *arguments) {
    struct simulator_launch *launch = &recorded_launch;
    snprintf(launch->function, sizeof launch->function, "%s", function->name);
    launch->device = function->object.context->device;
    launch->shape = *shape;
    launch->argument_size = function->parameter_bytes;
    memcpy(launch->arguments, arguments, function->parameter_bytes);
    const char *path = simulator.configuration.launch_file;
    return path != NULL && path[0] != '\0' ? append_to_file(path, function, launch) : CUDA_SUCCESS;
}
