// A small adapter with one device, whose memory is the heap and whose commands run at once. It has
// no kernels, and trusts its arguments: the validation layer checks them. All of it is thread-safe.
#ifndef HEAP_ADAPTER_H
#define HEAP_ADAPTER_H

#include <stdatomic.h>
#include <ur_ddi.h>

extern ur_dditable_t table;

// The start of every handle. The loader dispatches on the first word.
struct object {
    const ur_dditable_t *table;
    _Atomic uint32_t references;
};

// Each fills its own slots of the table.
void add_device_functions(void);
void add_queue_functions(void);

// Answers a query, in a function whose last three parameters have these names.
#define ANSWER(type, answer) give_answer(&(type){answer}, sizeof(type), capacity, value, size)
#define ANSWER_TEXT(literal) give_answer(literal, sizeof(literal), capacity, value, size)
ur_result_t give_answer(const void *answer, size_t length, size_t capacity, void *value,
                        size_t *size);

#endif
