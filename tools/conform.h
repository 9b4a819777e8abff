// The command line of `yoke conform`, which the suite's own program shares.
#ifndef YOKE_TOOLS_CONFORM_H
#define YOKE_TOOLS_CONFORM_H

#include <getopt.h>
#include <stddef.h>

static const struct option conform_options[] = {
    {"adapter", required_argument, NULL, 'a'},
    {"device", required_argument, NULL, 'd'},
    {"filter", required_argument, NULL, 'f'},
    {"junit", required_argument, NULL, 'j'},
    {"list", no_argument, NULL, 'l'},
    {"kernels", required_argument, NULL, 'k'},
    {"print-source", required_argument, NULL, 'o'},
    {"seed", required_argument, NULL, 'r'},
    {"slow", no_argument, NULL, 's'},
    {"timeout", required_argument, NULL, 't'},
    {"verbose", no_argument, NULL, 'v'},
    {"in-process", no_argument, NULL, 'p'},
    {"help", no_argument, NULL, 'h'},
    {0},
};

static const char conform_help[] =
    "Usage: yoke conform [OPTIONS...]\n"
    "\n"
    "Tests adapters against the Unified Runtime specification, by default on every device.\n"
    "\n"
    "Options:\n"
    "  --adapter FILE         Load this adapter and no other.\n"
    "  --device SELECTOR      Test only these devices, as for 'yoke run'.\n"
    "  --filter PATTERN       Run the tests whose names contain or match an item of this\n"
    "                         comma-separated list.\n"
    "  --junit FILE           Also write the results as JUnit XML.\n"
    "  --list                 Print the names of the tests.\n"
    "  --kernels FILE         Take the kernels from this SPIR-V module or native binary.\n"
    "  --print-source TARGET  Print the source of such a file: cuda, hip, opencl or spirv.\n"
    "  --seed NUMBER          Vary the random data and graphs (default 1).\n"
    "  --slow                 Include the slow tests.\n"
    "  --timeout SECONDS      Call a test hung after this long (default 60).\n"
    "  --verbose              Print every test, with its time and output.\n"
    "  --in-process           For a debugger: test the first device with no worker process,\n"
    "                         up to the first failure.\n"
    "  -h, --help             Print this help.\n"
    "\n"
    "Examples:\n"
    "  yoke conform --device cuda:0\n"
    "  yoke conform --filter 'usm/,launch/*prime*' --verbose\n"
    "  yoke conform --adapter /opt/intel/oneapi/compiler/latest/lib/libur_adapter_opencl.so.0\n"
    "\n"
    "The status is 1 when a test fails or no device or test matches, and 2 for bad usage.\n";

#endif
