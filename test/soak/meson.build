soak = executable(
  'soak',
  'main.c',
  'rounds.c',
  include_directories: root_include,
  dependencies: [loader_dep, system_deps],
  link_args: own_loader_link_args,
)

foreach name, run : {
  'host': ['native_cpu:0', {'YOKE_KERNEL_CACHE_DIR': meson.project_build_root() / 'kernel_cache'}],
  'simulated_cuda': ['cuda:0', stand_in_env['cuda'] + {'YOKE_SIM_DELAY_MICROSECONDS': '20'}],
}
  test(
    'soak_' + name,
    soak,
    args: [run[0], '4'],
    # Seconds are too few for a cache of large blocks to settle.
    env: run[1] + {'YOKE_MEMORY_CACHE': '1M'},
    depends: [adapter_libraries, stand_in_targets],
    suite: 'slow',
    timeout: 120,
  )
endforeach
