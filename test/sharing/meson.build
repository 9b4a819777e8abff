two_processes = executable(
  'two_processes',
  'pair.c',
  'deaths.c',
  'stand_ins.c',
  'work.c',
  dependencies: conformance_fixture_dep,
)

cuda_and_host = fault_env['cuda'] + {
  'ONEAPI_DEVICE_SELECTOR': 'cuda:*;native_cpu:*',
  'UR_ADAPTERS_FORCE_LOAD': ','.join(
    fault_env['cuda']['UR_ADAPTERS_FORCE_LOAD'],
    fault_env['native_cpu']['UR_ADAPTERS_FORCE_LOAD'],
  ),
}

# The tests to run, the suite, and the variables.
sharing_runs = {
  'cuda': ['work/they_*,deaths/a_dead_*,deaths/a_wait_for_a_dead_*', 'simulated', fault_env['cuda']],
  'cuda_all': ['*', 'slow', cuda_and_host + {'YOKE_MEMORY_ISOLATION': 'on'}],
  'cuda_batched': ['work/*', 'slow', fault_env['cuda'] + {'YOKE_BATCH': 'on'}],
  'cuda_layers': ['work/*,stand_ins/an_*', 'slow', fault_env['cuda'] + both_layers],
  'hip6': ['*', 'slow', fault_env['hip'] + stand_in_env['hip6']],
  'hip7': ['*', 'slow', fault_env['hip']],
}

foreach name, run : sharing_runs
  test(
    'sharing_' + name,
    two_processes,
    args: run[0],
    env: run[2],
    depends: [adapter_libraries, stand_in_targets],
    suite: run[1],
    timeout: 120,
  )
endforeach

test(
  'sharing_level_zero',
  level_zero_checked,
  args: ['--threads', '--leaks', level_zero_test_driver, two_processes, '*'],
  env: level_zero_env + {
    'UR_ADAPTERS_FORCE_LOAD': meson.project_build_root() / 'libur_adapter_level_zero.so.0',
    'YOKE_BATCH': 'on',
  },
  depends: adapter_libraries,
  suite: 'slow',
  timeout: 300,
)
