random_work = executable(
  'random_work',
  'array.c',
  'command_buffer.c',
  'foreign.c',
  'foreign_level_zero.c',
  'foreign_opencl.c',
  'foreign_stream.c',
  'main.c',
  'map.c',
  'operation.c',
  'order.c',
  'report.c',
  'round.c',
  'setup.c',
  include_directories: root_include,
  dependencies: [loader_dep, system_deps, opencl_dep.partial_dependency(compile_args: true)],
  link_args: own_loader_link_args,
)

random_env = {'YOKE_KERNEL_CACHE_DIR': meson.project_build_root() / 'kernel_cache'}
random_pocl_env = opencl_env + {
  'POCL_CACHE_DIR': meson.current_build_dir() / 'pocl_cache',
  'POCL_DEVICES': 'pthread pthread',
}

# The program, its arguments up to the seconds and the seed, and the variables.
foreach name, run : {
  'host': [random_work, ['native_cpu:*'], random_env],
  'simulated_cuda': [random_work, ['cuda:*'], stand_in_env['cuda']],
  'hip7_front': [random_work, ['hip:*'], stand_in_env['hip7']],
  'pocl': [with_opencl_driver, ['pocl', random_work, 'opencl:*'], random_pocl_env],
  'intel_runtime': [with_opencl_driver, ['intel', random_work, 'opencl:*'], opencl_env],
  'level_zero': [
    level_zero_checked,
    ['--threads', level_zero_test_driver, random_work, 'level_zero:*'],
    level_zero_env,
  ],
}
  test(
    'random_' + name,
    run[0],
    args: [run[1], '3', '1'],
    env: run[2],
    depends: [adapter_libraries, stand_in_targets],
    suite: 'random',
    timeout: 180,
  )
endforeach
