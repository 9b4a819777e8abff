// Tests that fail through a fault of an adapter or its driver. A pass of one fails the run.
#include "test/conformance/runner/suite.h"

const struct known_fault known_faults[] = {
    {.reason = NULL},
};
