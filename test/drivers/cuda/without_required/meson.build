stand_in_libraries += shared_library(
  'cuda',
  link_args: [cuda_link_args, '-Wl,--version-script=' + meson.current_source_dir() / 'hidden.map'],
  link_depends: 'hidden.map',
  kwargs: simulator_arguments,
)
stand_in_dirs += {'cuda_without_required': meson.current_build_dir()}
