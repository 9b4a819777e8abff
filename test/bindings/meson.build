# HIP's headers come with the rigs, so test/rigs/amd compares those.
foreach header : ['cuda', 'nvrtc']
  test(
    header + '_declarations',
    find_program('declarations.py'),
    args: header,
    env: python_test_env,
    suite: 'bindings',
  )
endforeach

portable_sources = [language_kernels, demo_kernels, files('../conformance/suite.kernels')]

stream_tests = {}
foreach name, backend_dep : {
  'msgpack': hip_backend_dep,
  'nvrtc': cuda_backend_dep,
  'rocm': hip_backend_dep,
  'stream': cuda_backend_dep,
}
  program = executable(name + '_test', name + '_test.c', dependencies: [backend_dep, cmocka_dep])
  stream_tests += {name: program}
endforeach

test('msgpack', stream_tests['msgpack'], suite: 'bindings')
test('nvrtc', stream_tests['nvrtc'], args: portable_sources, suite: 'bindings', timeout: 120)
test('rocm', stream_tests['rocm'], args: portable_sources, suite: 'bindings', timeout: 120)
test(
  'stream',
  stream_tests['stream'],
  env: stand_in_env['cuda'],
  depends: stand_in_targets,
  suite: 'bindings',
)

foreach driver, backend_dep : {'cuda': cuda_backend_dep, 'hip6': hip_backend_dep}
  test(
    'transfer_' + driver,
    executable('transfer_test_' + driver, 'transfer_test.c', dependencies: [backend_dep, cmocka_dep]),
    env: stand_in_env[driver],
    depends: stand_in_targets,
    suite: 'bindings',
  )
endforeach

hip_runtime_tests = executable(
  'hip_runtime_tests',
  'hip/exit.c',
  'hip/graphs.c',
  'hip/images.c',
  'hip/last_error.c',
  'hip/memory.c',
  'hip/runtime.c',
  'hip/wavefronts.c',
  dependencies: conformance_harness_dep,
)
foreach front : ['hip6', 'hip7']
  test(
    'runtime_' + front,
    hip_runtime_tests,
    args: ['--adapter', meson.project_build_root() / 'libur_adapter_hip.so.0', '--device', 'hip:0'],
    env: stand_in_env[front] + {'YOKE_SIM_MEMORY_MIB': '8192', 'YOKE_STAGING_THREADS': '2'},
    depends: [adapter_libraries, stand_in_targets],
    suite: 'bindings',
    timeout: 120,
  )
endforeach
