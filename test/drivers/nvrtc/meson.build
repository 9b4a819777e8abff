stand_in_libraries += shared_library(
  'nvrtc',
  'compiler.c',
  dependencies: [driver_images_dep, host_executor_dep],
  link_args: stand_in_link_args,
  soversion: 13,
  kwargs: stand_in_arguments,
)
stand_in_dirs += {'nvrtc': meson.current_build_dir()}
