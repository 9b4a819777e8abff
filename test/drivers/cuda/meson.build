simulator_objects = static_library(
  'simulator',
  'arena.c',
  'array.c',
  'calls.c',
  'capture_rules.c',
  'context.c',
  'control.c',
  'copy.c',
  'device.c',
  'event.c',
  'external.c',
  'fill_kernel.c',
  'graph.c',
  'host_function.c',
  'launch.c',
  'link.c',
  'memory.c',
  'module.c',
  'output.c',
  'record.c',
  'sharing.c',
  'stream.c',
  'texture.c',
  'virtual.c',
  dependencies: [driver_images_dep, host_executor_dep],
  gnu_symbol_visibility: 'hidden',
  pic: true,
)
simulator_arguments = stand_in_arguments + {
  'link_whole': simulator_objects,
  'dependencies': [driver_images_dep, host_executor_dep],
  'soversion': 1,
}

simulated_driver = shared_library('cuda', link_args: cuda_link_args, kwargs: simulator_arguments)
stand_in_libraries += simulated_driver
stand_in_dirs += {'cuda': meson.current_build_dir()}

subdir('without_optional')
subdir('without_required')
