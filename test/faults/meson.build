fault_tests = executable(
  'fault_tests',
  '../cuda/harness.c',
  'heap.c',
  'imports.c',
  'loss.c',
  'process.c',
  'scenarios.c',
  'sharing.c',
  'startup.c',
  'stress.c',
  'sweep.c',
  'validation.c',
  dependencies: [conformance_fixture_dep, driver_images_dep],
)

# The harness opens the simulated driver, whichever adapter is tested.
fault_env = {}
foreach adapter, stand_in : {'native_cpu': 'cuda', 'cuda': 'cuda', 'hip': 'hip7'}
  fault_env += {
    adapter: stand_in_env[stand_in] + {
      'ONEAPI_DEVICE_SELECTOR': adapter + ':*',
      'UR_ADAPTERS_FORCE_LOAD': meson.project_build_root() / 'libur_adapter_@0@.so.0'.format(adapter),
    },
  }
endforeach

# With no cache, every free waits for the queues and reaches the backend.
no_memory_cache = {'YOKE_MEMORY_CACHE': '0'}
both_layers = {'YOKE_VALIDATE': 'on', 'YOKE_VALIDATE_FATAL': 'on', 'YOKE_TRACE': 'timeline:/dev/null'}

# The adapter, the tests to run, the suite, and more variables.
fault_runs = {
  'faults_host': ['native_cpu', 'scenarios/heap_*,startup/*,process/*,stress/*', 'faults', {}],
  'faults_cuda': ['cuda', '*', 'faults', {}],
  'stress_layers': ['cuda', 'stress/*', 'faults', both_layers],
  'faults_hip7': ['hip', 'scenarios/driver_*,sharing/driver_*,imports/*,loss/*,process/*,startup/*,stress/*', 'slow', {}],
  'faults_host_uncached': ['native_cpu', 'scenarios/heap_*', 'faults', no_memory_cache],
  'faults_validation': ['cuda', 'scenarios/heap_*,sharing/heap_*,imports/heap_*', 'slow', {'UR_ENABLE_LAYERS': 'UR_LAYER_FULL_VALIDATION'}],
  'faults_cuda_uncached': ['cuda', 'scenarios/*,loss/*', 'slow', no_memory_cache],
}

foreach name, run : fault_runs
  test(
    name,
    fault_tests,
    args: run[1],
    env: fault_env[run[0]] + run[3],
    depends: [adapter_libraries, stand_in_targets],
    suite: run[2],
    timeout: 300,
  )
endforeach

foreach driver : ['pocl', 'intel']
  test(
    'faults_opencl_' + driver,
    with_opencl_driver,
    args: [driver, fault_tests, 'process/*,stress/*'],
    env: opencl_env + {
      'LD_LIBRARY_PATH': stand_in_paths['cuda'],
      'POCL_CACHE_DIR': meson.current_build_dir() / 'pocl_cache',
    },
    depends: [adapter_libraries, stand_in_targets],
    suite: 'slow',
    timeout: 300,
  )
endforeach

test(
  'faults_level_zero',
  level_zero_checked,
  # The stand-in's own threads outlive the OpenCL runtime beneath it, so exits are left out.
  args: ['--threads', '--leaks', level_zero_test_driver, fault_tests, 'process/[fs]*,stress/*'],
  env: level_zero_env + {
    'LD_LIBRARY_PATH': stand_in_paths['cuda'],
    'UR_ADAPTERS_FORCE_LOAD': meson.project_build_root() / 'libur_adapter_level_zero.so.0',
  },
  depends: [adapter_libraries, stand_in_targets],
  suite: 'slow',
  timeout: 300,
)

test(
  'reload',
  executable('reload', 'reload.c', dependencies: [api_dep, system_deps]),
  args: loader_library,
  env: fault_env['cuda'],
  depends: [adapter_libraries, stand_in_targets],
  suite: 'faults',
)
