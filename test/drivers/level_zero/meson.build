level_zero_test_driver = shared_module(
  'level_zero_test_driver',
  'append.c',
  'command_list.c',
  'device.c',
  'driver.c',
  'event.c',
  'image.c',
  'kernel.c',
  'memory.c',
  'module.c',
  'regular_list.c',
  'virtual_memory.c',
  dependencies: [util_dep, dependency('OpenCL')],
  # Its threads and the OpenCL runtime's outlive the loader's dlclose.
  link_args: '-Wl,-z,nodelete',
  override_options: runtime_options,
  gnu_symbol_visibility: 'hidden',
)
