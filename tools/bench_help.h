// The help of `yoke bench`, which the benchmarks' own program shares.
#ifndef YOKE_TOOLS_BENCH_HELP_H
#define YOKE_TOOLS_BENCH_HELP_H

static const char bench_help[] =
    "Usage: yoke bench BENCHMARK [OPTIONS...]\n"
    "\n"
    "Benchmarks:\n"
    "  overhead   What launches, allocations, copies and fills cost.\n"
    "  sweep      Where Yoke is slower than another runtime, over many shapes and counts.\n"
    "  start      The time and the memory that it takes to run a first kernel.\n"
    "  layers     What validation and tracing add to a call.\n"
    "  scale      Whether calls stay cheap, and memory flat, as a program grows.\n"
    "  kernels    The Basic kernels of the RAJA Performance Suite, as libyoke's loops.\n"
    "\n"
    "Examples:\n"
    "  yoke bench overhead --device cuda:0\n"
    "  yoke bench overhead --help\n";

#endif
