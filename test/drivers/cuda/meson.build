simulator_objects = static_library(
  'simulator',
  'arena.c',
  'array.c',
  'calls.c',
  'context.c',
  'control.c',
  'copy.c',
  'device.c',
  'event.c',
  'fill_kernel.c',
  'graph.c',
  'launch.c',
  'link.c',
  'memory.c',
  'module.c',
  'record.c',
  'stream.c',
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

stand_in_libraries += shared_library('cuda', link_args: stand_in_link_args, kwargs: simulator_arguments)
stand_in_dirs += {'cuda': meson.current_build_dir()}

subdir('without_optional')
subdir('without_required')
