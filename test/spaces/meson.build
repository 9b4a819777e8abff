# Its names hide one another and the compiler's built-ins on purpose.
bodies = static_library(
  'bodies',
  custom_target(input: 'bodies.py', output: 'bodies.c', command: [python, '@INPUT@', '@OUTPUT@']),
  c_args: '-w',
  dependencies: yoke_dep,
  include_directories: root_include,
)

spaces_test = executable(
  'spaces_test',
  'blocks.c',
  'device_results.c',
  'language.c',
  'launches.c',
  'loops.c',
  'main.c',
  'memory.c',
  'places.c',
  'streams.c',
  link_with: bodies,
  dependencies: [yoke_dep, cmocka_dep, system_deps],
  link_args: own_loader_link_args,
)

algorithms_test = executable(
  'algorithms_test',
  'algorithms.c',
  'compaction.c',
  'reductions.c',
  'scans.c',
  'sorts.c',
  'teams.c',
  dependencies: [yoke_dep, cmocka_dep, system_deps],
  link_args: own_loader_link_args,
)

spaces_cache = {'YOKE_KERNEL_CACHE_DIR': meson.project_build_root() / 'kernel_cache'}
on_pocl = [files('../opencl/with-driver'), 'pocl']
pocl_env = {'ONEAPI_DEVICE_SELECTOR': 'opencl:*'}
coherent = {'YOKE_SIM_PAGEABLE_ACCESS': '2'}
validated = {'YOKE_VALIDATE': '1', 'YOKE_VALIDATE_FATAL': '1'}

# For each run: the unified-memory mode that it must find, its variables, and what it runs under.
spaces_runs = {
  'host': {
    'mode': 'coherent',
    'env': {'ONEAPI_DEVICE_SELECTOR': 'native_cpu:*'},
    'examples_env': validated,
    'algorithms_suite': 'spaces',
    'molecules_suite': 'spaces',
    'molecules_env': validated,
  },
  # A GPU that reaches pageable memory by faults, as an H100 on x86 does, is not coherent.
  'cuda_auto': {
    'mode': 'off',
    'env': stand_in_env['cuda'] + {'YOKE_SIM_PAGEABLE_ACCESS': '1'},
    'examples_env': validated,
    'molecules_env': validated,
  },
  'cuda_coherent': {'mode': 'coherent', 'env': stand_in_env['cuda'] + coherent},
  'cuda_off': {'mode': 'off', 'env': stand_in_env['cuda'] + coherent + {'YOKE_UNIFIED_MEMORY': 'off'}},
  'cuda_emulate': {
    'mode': 'emulated',
    'env': stand_in_env['cuda'] + {'YOKE_UNIFIED_MEMORY': 'emulate'},
  },
  'hip_coherent': {'mode': 'coherent', 'env': stand_in_env['hip7'] + coherent, 'library_suite': 'slow'},
  'opencl': {'mode': 'off', 'env': pocl_env, 'under': on_pocl, 'library_suite': 'slow'},
  'opencl_coarse_grain': {
    'mode': 'off',
    'env': pocl_env + {'YOKE_OPENCL_FINE_GRAIN': 'off', 'YOKE_UNIFIED_MEMORY': 'emulate'},
    'under': on_pocl,
    'suite': 'slow',
  },
  'level_zero': {
    'mode': 'off',
    'env': level_zero_env,
    'under': [files('../level_zero/checked.py'), '--threads', '--leaks', level_zero_test_driver],
    'library_suite': 'slow',
  },
}

foreach name, run : spaces_runs
  suite = run.get('suite', 'spaces')
  # These build many kernels, so most devices have them in the slow suite.
  run = {'algorithms_suite': 'slow', 'molecules_suite': 'slow'} + run
  foreach what, command : {
    'library': [spaces_test],
    'algorithms': [algorithms_test],
    'molecules': [files('molecules.sh'), spaces_examples['molecules']],
    'examples': [
      files('examples.sh'),
      spaces_examples['saxpy'],
      spaces_examples['heat'],
      spaces_examples['conjugate_gradient'],
      spaces_examples['kernels'],
      spaces_examples['ring'],
    ],
  }
    test(
      '@0@_@1@'.format(what, name),
      find_program('env'),
      args: [run.get('under', []), command],
      env: spaces_cache + run['env'] + run.get(what + '_env', {}) + {
        'YOKE_TEST_UNIFIED_MEMORY': run['mode'],
      },
      depends: [adapter_libraries, stand_in_targets],
      suite: run.get(what + '_suite', suite),
      timeout: 300,
    )
  endforeach
endforeach

# It takes up to 9 GiB.
huge_counts = executable(
  'huge_counts',
  'huge_counts.c',
  dependencies: [yoke_dep, cmocka_dep, system_deps],
  link_args: own_loader_link_args,
)
test(
  'huge_counts',
  huge_counts,
  env: spaces_cache + spaces_runs['host']['env'],
  depends: adapter_libraries,
  suite: ['slow', 'full_only'],
  is_parallel: false,
  timeout: 600,
)

test(
  'simulated',
  executable(
    'simulated',
    'simulated.c',
    dependencies: [yoke_dep, cmocka_dep, system_deps],
    link_args: own_loader_link_args,
  ),
  env: stand_in_env['cuda'] + coherent + {
    'ONEAPI_DEVICE_SELECTOR': 'cuda:*;native_cpu:*',
    'YOKE_MEMORY_CACHE': '0',
    'YOKE_SIM_DEVICES': '4',
    'YOKE_SIM_MEMORY_MIB': '64',
  },
  depends: [adapter_libraries, stand_in_targets],
  suite: 'spaces',
  timeout: 120,
)

spaces_builds = executable(
  'builds',
  'builds.c',
  link_with: bodies,
  dependencies: [yoke_dep, cmocka_dep, system_deps],
  link_args: own_loader_link_args,
)
test(
  'builds_with_nvrtc',
  python,
  args: [files('with_nvrtc.py'), spaces_builds],
  env: stand_in_env['cuda'] + {
    'LD_LIBRARY_PATH': stand_in_dirs['cuda'],
    'PYTHONPATH': tool_test_env['PYTHONPATH'],
  },
  depends: [adapter_libraries, stand_in_targets],
  suite: 'slow',
  timeout: 120,
)

test(
  'bench_kernels',
  find_program('bench.sh'),
  args: yoke_command,
  env: spaces_cache,
  depends: adapter_libraries,
  suite: 'spaces',
  timeout: 120,
)

nvcc = find_program('nvcc', required: false)
if nvcc.found()
  test(
    'bench_cub_builds',
    nvcc,
    args: [
      ['-I', meson.project_source_root(), '-shared', '-Xcompiler', '-fPIC'],
      ['-o', meson.current_build_dir() / 'cub.so', files('../../tools/bench/kernels_cub.cu')],
    ],
    suite: ['slow', 'full_only'],
    timeout: 600,
  )
endif

# A plain `cc` cannot link to libraries that need a sanitizer.
if get_option('b_sanitize') == 'none'
  test(
    'installed',
    find_program('installed.sh'),
    args: [meson.project_build_root(), meson.project_source_root()],
    depends: [adapter_libraries, yoke_command, preload_library, conformance_program, manual_page],
    suite: 'spaces',
    timeout: 120,
  )
endif
