health_readings = executable('readings', 'readings.c', dependencies: conformance_harness_dep)

foreach name, filter : {'readings': 'are_each_devices_own', 'failure': 'does_not_start'}
  foreach adapter, driver : {'cuda': 'cuda', 'hip': 'hip7', 'level_zero': ''}
    arguments = [
      ['--adapter', meson.project_build_root() / 'libur_adapter_@0@.so.0'.format(adapter)],
      ['--device', adapter + ':0', '--in-process', '--filter', filter],
    ]
    if adapter == 'level_zero'
      program = level_zero_checked
      arguments = ['--threads', level_zero_test_driver, health_readings, arguments]
      variables = level_zero_env
    else
      program = health_readings
      variables = stand_in_env[driver] + {
        'LD_LIBRARY_PATH': stand_in_dirs['health'] + ':' + stand_in_paths[driver],
      }
    endif
    test(
      'health_@0@_@1@'.format(name, adapter),
      program,
      args: arguments,
      env: variables,
      depends: [adapter_libraries, stand_in_targets],
      suite: adapter == 'level_zero' ? 'slow' : 'simulated',
    )
  endforeach
endforeach

foreach library : ['nvml', 'amd_smi', 'sysman']
  test(
    library + '_declarations',
    find_program('check_headers.py'),
    args: library,
    env: python_test_env,
    suite: library == 'sysman' ? ['slow', 'full_only'] : 'slow',
  )
endforeach
