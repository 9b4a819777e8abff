# Debian 12 and conda-forge lack ROCm 6's headers, so `declarations.py hip FOLDER` and
# `declarations.py hiprtc FOLDER` are run by hand, on a ROCm's include folder.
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
