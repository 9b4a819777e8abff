// What the stand-ins for NVML, AMD SMI and Sysman all say, each in its own terms. The first device
// has no fan, and is held back by its power cap and its heat. The second has a fan and no range of
// power limits, and nothing holds it back.
#ifndef YOKE_TEST_DRIVERS_HEALTH_READINGS_H
#define YOKE_TEST_DRIVERS_HEALTH_READINGS_H

enum {
    LEAST_MILLIWATTS = 200000,
    MOST_MILLIWATTS = 700000,
    FAN_PERCENT = 40,
};

// With this variable set, the library refuses to start.
#define HEALTH_FAILS "YOKE_SIM_HEALTH_FAILS"

#define EXPORTED __attribute__((visibility("default")))

#endif
