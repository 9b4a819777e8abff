stand_in_dirs += {'health': meson.current_build_dir()}
foreach source, library : {'nvml.c': ['nvidia-ml', '1'], 'amd_smi.c': ['amd_smi', '26']}
  stand_in_libraries += shared_library(
    library[0],
    source,
    soversion: library[1],
    include_directories: root_include,
    dependencies: system_deps,
    link_args: stand_in_link_args,
    kwargs: stand_in_arguments,
  )
endforeach
