test(
  'declarations',
  find_program('declarations.py'),
  args: [meson.project_source_root(), cc.cmd_array()],
  env: python_test_env,
  suite: 'level_zero',
)

level_zero_test_deps = [level_zero_dep, cmocka_dep]
level_zero_programs = {
  'arithmetic': executable('arithmetic', 'arithmetic.c', dependencies: level_zero_test_deps),
  'backend': executable('backend', 'backend.c', 'fixture.c', dependencies: level_zero_test_deps),
  'batch': executable(
    'batch',
    'batch.c',
    'fixture.c',
    dependencies: level_zero_test_deps,
    link_args: '-Wl,--wrap=clock_gettime',
  ),
  'bindless': executable('bindless', 'bindless.c', 'fixture.c', dependencies: level_zero_test_deps),
  'misuse': executable('misuse', 'misuse.c', dependencies: level_zero_test_deps),
}
test('arithmetic', level_zero_programs['arithmetic'], suite: 'level_zero')

level_zero_checked = find_program('checked.py')
test(
  'misuse',
  level_zero_checked,
  args: [
    '--expect=is using the same ze_event_handle_t for signal',
    '--expect=LEAK = 1',
    '--expect=EVENT_CLEAR',
    '--expect=is_running',
    '--expect=names_what_has_gone',
    level_zero_test_driver,
    level_zero_programs['misuse'],
  ],
  env: python_test_env,
  suite: 'level_zero',
)

test(
  'batch',
  level_zero_checked,
  args: ['--threads', level_zero_test_driver, level_zero_programs['batch']],
  env: python_test_env,
  suite: 'level_zero',
  timeout: 120,
)

test(
  'bindless_level_zero',
  level_zero_checked,
  args: [level_zero_test_driver, level_zero_programs['bindless']],
  env: python_test_env,
  suite: 'slow',
)

level_zero_env = python_test_env + {
  'YOKE_KERNEL_CACHE_DIR': meson.project_build_root() / 'kernel_cache',
}
level_zero_conformance = [
  level_zero_test_driver,
  conformance_program,
  ['--adapter', meson.project_build_root() / 'libur_adapter_level_zero.so.0'],
  ['--device', 'level_zero:0'],
]
# These tests use one thread and release all that they make, so every checker can be on. The
# events checker remembers every append, which rules out the test of a flat heap.
level_zero_sample = 'usm/,transfer/,buffer/,kernel/,launch/,group/,cooperative/,graphs/,event/[!c]*,native/,peer/,sub_device/,image/,bindless/,moves/'
level_zero_rest = 'adapter/,command_buffer/,device/,program/,queue/,handles/,mistakes/,lifetime/[klw]*'

level_zero_runs = {
  'sample': {'checks': [], 'tests': ['--in-process', '--filter', level_zero_sample]},
  'rest': {'checks': [], 'tests': ['--in-process', '--filter', level_zero_rest], 'slow': true},
  # With the lifetime checker on, a context that has had virtual memory is never destroyed, and no
  # imported semaphore is known.
  'virtual': {'checks': ['--threads'], 'tests': ['--in-process', '--filter', 'virtual_memory/,semaphores/']},
  'high': {
    'checks': ['--high', '--threads'],
    'tests': ['--in-process', '--filter', 'usm/,transfer/,buffer/,virtual_memory/,host_task/'],
  },
  'whole': {'checks': ['--threads', '--leaks'], 'tests': ['--verbose', '--slow'], 'slow': true},
}

level_zero_modes = {'new': [], 'old': ['--old']}
foreach mode, options : level_zero_modes
  test(
    'backend_' + mode,
    level_zero_checked,
    args: [options, level_zero_test_driver, level_zero_programs['backend']],
    env: python_test_env + {
      # The counter turns in under half a second.
      'YOKE_TEST_LEVEL_ZERO_CLOCK_BITS': '23',
      'YOKE_TEST_LEVEL_ZERO_MEMORY_MIB': '64',
      'UR_L0_ENABLE_RELAXED_ALLOCATION_LIMITS': '1',
    },
    suite: 'level_zero',
    timeout: 120,
  )
  foreach name, run : level_zero_runs
    test(
      'conformance_level_zero_@0@_@1@'.format(mode, name),
      level_zero_checked,
      args: [options, run['checks'], level_zero_conformance, run['tests']],
      env: level_zero_env + {'YOKE_TEST_LEVEL_ZERO_MEMORY_MIB': '256'},
      depends: adapter_libraries,
      suite: run.get('slow', false) or mode == 'old' ? 'slow' : 'level_zero',
      timeout: 900,
    )
  endforeach
endforeach

test(
  'conformance_unskipped_level_zero',
  without_skips,
  args: [
    [level_zero_checked.full_path(), level_zero_conformance],
    ['--filter', beyond_portable_source + ',loops/,external_memory/'],
  ],
  env: level_zero_env,
  depends: adapter_libraries,
  suite: 'level_zero',
  timeout: 120,
)

test(
  'demo_level_zero',
  level_zero_checked,
  args: [level_zero_test_driver, yoke_command, 'run', '--device', 'level_zero:0', '--', demo],
  env: level_zero_env,
  depends: [adapter_libraries, preload_library],
  suite: 'slow',
  timeout: 120,
)

test(
  'listing',
  level_zero_checked,
  args: [level_zero_test_driver, files('listing.py'), yoke_command],
  env: python_test_env,
  depends: adapter_libraries,
  suite: 'level_zero',
)

foreach client : ['basics', 'bindless_copies', 'images']
  test(
    'sycl_level_zero_' + client,
    find_program('sycl_client.sh'),
    args: [level_zero_test_driver, yoke_command, meson.project_build_root() / 'test/clients' / client],
    env: python_test_env,
    depends: [adapter_libraries, preload_library],
    suite: 'slow',
    timeout: 600,
  )
endforeach
