validation_calls = custom_target(
  'validation_calls',
  input: template_dir / 'ur_validation_calls.c.jinja',
  output: 'ur_validation_calls.c',
  command: generate,
  depend_files: generator_files,
)

layer_libraries += static_library(
  'yoke_validation',
  'allocations.c',
  'graphs.c',
  'handles.c',
  'kernels.c',
  'leaks.c',
  'memory.c',
  'objects.c',
  'report.c',
  'bindless.c',
  'call_site.c',
  'sycl_location.c',
  'symbols.c',
  'usm.c',
  'validation.c',
  validation_calls,
  dependencies: util_dep,
  gnu_symbol_visibility: 'hidden',
  pic: true,
)
