project('heap-adapter', 'c', default_options: ['c_std=c11', 'warning_level=1'])

# An adapter takes the API's headers, and never links to the loader.
shared_library(
  'ur_adapter_offload',
  'device.c',
  'queue.c',
  'table.c',
  dependencies: dependency('yoke-ur').partial_dependency(compile_args: true),
  gnu_symbol_visibility: 'hidden',
  soversion: 0,
)
