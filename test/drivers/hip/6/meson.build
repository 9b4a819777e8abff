# ROCm 6 has hiprtc in both libraries.
foreach name, sources : {'amdhip64': front_sources, 'hiprtc': []}
  stand_in_libraries += shared_library(
    name,
    sources + front_compiler_sources,
    c_args: '-DHIP_MAJOR=6',
    soversion: 6,
    kwargs: front_arguments,
  )
endforeach
stand_in_dirs += {'hip6': meson.current_build_dir()}
