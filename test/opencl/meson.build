with_opencl_driver = find_program('with-driver')

# The tests see this adapter alone, and keep their own and the drivers' caches in the build folder.
opencl_env = {
  'UR_ADAPTERS_FORCE_LOAD': meson.project_build_root() / 'libur_adapter_opencl.so.0',
  'XDG_CACHE_HOME': meson.current_build_dir() / 'cache',
}

# It exports its own versions of some OpenCL functions, which the adapter then calls.
opencl_adapter_test = executable(
  'adapter_test',
  'fixture.c',
  'interop_test.c',
  'limits_test.c',
  'memory_test.c',
  'program_test.c',
  'queue_test.c',
  'rectangle_test.c',
  'watch.c',
  include_directories: root_include,
  dependencies: [loader_dep, opencl_dep, cmocka_dep, system_deps],
  export_dynamic: true,
)
foreach run : [
  ['pocl', 'svm', []],
  ['pocl', 'discrete', []],
  ['intel', 'usm', []],
  ['intel', 'svm', ['slow']],
  ['intel', 'discrete', ['slow']],
]
  test(
    'opencl_@0@_@1@'.format(run[0], run[1]),
    with_opencl_driver,
    args: [run[0], opencl_adapter_test, run[1]],
    # Processes that compile one program at once can damage PoCL's cache.
    env: opencl_env + {'POCL_CACHE_DIR': meson.current_build_dir() / 'pocl_' + run[1]},
    depends: adapter_libraries,
    suite: ['opencl'] + run[2],
    timeout: 180,
  )
endforeach

opencl_exit_test = executable('exit_test', 'exit_test.c', dependencies: [loader_dep, system_deps])
foreach thread : ['main', 'thread']
  test(
    'opencl_exit_' + thread,
    with_opencl_driver,
    args: ['pocl', opencl_exit_test, thread],
    env: opencl_env + {'YOKE_KERNEL_CACHE': 'off', 'POCL_KERNEL_CACHE': '0'},
    depends: adapter_libraries,
    suite: 'opencl',
  )
endforeach

bad_opencl_driver = shared_module(
  'bad_driver',
  'bad_driver.c',
  include_directories: root_include,
  dependencies: opencl_dep.partial_dependency(compile_args: true),
)
opencl_platforms_test = executable(
  'platforms_test',
  'platforms_test.c',
  include_directories: root_include,
  dependencies: [loader_dep, cmocka_dep],
)
foreach scene : ['beside', 'alone', 'none']
  test(
    'opencl_platforms_' + scene,
    with_opencl_driver,
    args: ['pocl', opencl_platforms_test, scene, bad_opencl_driver.full_path()],
    env: opencl_env,
    depends: [adapter_libraries, bad_opencl_driver],
    suite: 'opencl',
  )
endforeach

# The name, the driver, the settings, and the suite. PoCL's second device is for contexts of two.
# PoCL compiles each kernel again for each group size, so every day it gets only a sample.
foreach run : [
  ['pocl_sample', 'pocl', {}, 'conformance'],
  ['pocl', 'pocl', {}, 'slow'],
  ['pocl_two_devices', 'pocl', {'POCL_DEVICES': 'pthread pthread'}, 'slow'],
  ['pocl_coarse_grain', 'pocl', {'YOKE_OPENCL_FINE_GRAIN': 'off'}, 'slow'],
  ['pocl_7', 'pocl7', {}, 'slow'],
  ['pocl_7_coarse_grain', 'pocl7', {'YOKE_OPENCL_FINE_GRAIN': 'off'}, 'slow'],
  ['intel_runtime', 'intel', {}, 'slow'],
  ['intel_runtime_svm', 'intel', {'YOKE_OPENCL_USM': 'off'}, 'slow'],
]
  test(
    'conformance_' + run[0],
    with_opencl_driver,
    args: [
      [run[1], conformance_program, '--device', 'opencl:0'],
      ['--adapter', opencl_env['UR_ADAPTERS_FORCE_LOAD']],
      run[3] == 'slow' ? ['--slow', '--timeout', '300'] : ['--filter', 'device/,usm/,queue/,event/'],
    ],
    env: opencl_env + run[2] + {'POCL_CACHE_DIR': meson.current_build_dir() / run[0]},
    depends: adapter_libraries,
    suite: run[3],
    timeout: 900,
  )
endforeach

test(
  'conformance_unskipped_intel_runtime',
  with_opencl_driver,
  args: [
    ['intel', without_skips.full_path(), conformance_program, '--device', 'opencl:0'],
    ['--adapter', opencl_env['UR_ADAPTERS_FORCE_LOAD'], '--filter', beyond_portable_source],
  ],
  env: opencl_env,
  depends: adapter_libraries,
  suite: 'conformance',
  timeout: 120,
)
