// What bodies.py writes. Turn `i` of body `i / turns_of_a_body` may give a value, and the size of
// that value's type.
#ifndef YOKE_TEST_SPACES_BODIES_H
#define YOKE_TEST_SPACES_BODIES_H

#include <yoke/yoke.h>

struct body {
    const char *text;
    void (*run_as_plain_c)(int64_t i, double *value, uint32_t *size);
};

extern const struct body bodies[];
extern const size_t body_count;
extern const size_t turns_of_a_body;

// Runs every turn of every body in the thread's place.
yoke_status_t run_bodies(double *values, uint32_t *sizes);

#endif
