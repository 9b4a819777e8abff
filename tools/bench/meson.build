bench_sources = files(
  'bench.c',
  'contestant_cuda.c',
  'contestant_openmp.c',
  'contestant_runtime.c',
  'cuda_driver.c',
  'layered_loader.c',
  'layers.c',
  'openmp.c',
  'operations.c',
  'overhead.c',
  'rounds.c',
  'table.c',
)
