foreach name, sources : {'amdhip64': front_sources, 'hiprtc': front_compiler_sources}
  stand_in_libraries += shared_library(
    name,
    sources,
    c_args: '-DHIP_MAJOR=7',
    soversion: 7,
    kwargs: front_arguments,
  )
endforeach
stand_in_dirs += {'hip7': meson.current_build_dir()}
