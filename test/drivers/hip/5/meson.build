stand_in_libraries += shared_library(
  'amdhip64',
  front_sources,
  c_args: '-DHIP_MAJOR=5',
  soversion: 5,
  kwargs: front_arguments,
)
stand_in_dirs += {'hip5': meson.current_build_dir()}
