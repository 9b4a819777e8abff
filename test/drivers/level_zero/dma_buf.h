// Memory that can be exported or was imported: a file in memory stands for a dma-buf. As Intel's
// driver does, this one gives the same descriptor at each export, and keeps one that it imports.
#ifndef YOKE_TEST_LEVEL_ZERO_DMA_BUF_H
#define YOKE_TEST_LEVEL_ZERO_DMA_BUF_H

#include "test/drivers/level_zero/driver.h"

int dma_buf_create(size_t size);

// If the chain starts with a request to export or to import, skips it and gives the file. Else
// gives -1.
ze_result_t dma_buf_take_request(const void **chain, size_t size, int *file);
// Answers a query in the chain, if there is one. `file` is -1 for memory that has none.
ze_result_t dma_buf_answer(void *chain, int file);

#endif
