// The program and its kernels both include this.
#ifndef SPRING_H
#define SPRING_H

#include <math.h>
#include <yoke/yoke.h>

typedef struct {
    double stiffness;
    double rest;
} spring_t;

YOKE_FUNCTION double tension(spring_t spring, double length) {
    return spring.stiffness * (fabs(length) - spring.rest);
}

#endif
