// The buffer of kernels' printf. It is written out by a call that waits, and not by one that asks.
// Callers hold the lock.
#ifndef YOKE_TEST_DRIVERS_CUDA_OUTPUT_H
#define YOKE_TEST_DRIVERS_CUDA_OUTPUT_H

// The next kernel that ends has printed the text, which lives until it is written out.
void output_plant(const char *text);
void output_end_kernel(void);
void output_flush(void);

#endif
