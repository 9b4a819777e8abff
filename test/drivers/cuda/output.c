#include "test/drivers/cuda/output.h"

#include <stdio.h>

static const char *planted;
static const char *buffered;

void output_plant(const char *text) {
    planted = text;
}

void output_end_kernel(void) {
    if (planted != NULL) {
        buffered = planted;
        planted = NULL;
    }
}

void output_flush(void) {
    if (buffered != NULL) {
        fputs(buffered, stdout);
        buffered = NULL;
    }
}
