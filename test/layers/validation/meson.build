validation_mistakes = executable(
  'mistakes',
  'mistakes.c',
  dependencies: conformance_harness_dep,
  link_args: own_loader_link_args,
)
kernel_cache_env = {'YOKE_KERNEL_CACHE_DIR': meson.project_build_root() / 'kernel_cache'}

test(
  'validation_host',
  validation_mistakes,
  args: ['--adapter', meson.project_build_root() / 'libur_adapter_native_cpu.so.0'],
  env: kernel_cache_env,
  depends: adapter_libraries,
  suite: 'validation',
  timeout: 120,
)

# For what the host adapter lacks.
test(
  'validation_simulated_cuda',
  validation_mistakes,
  args: ['--adapter', meson.project_build_root() / 'libur_adapter_cuda.so.0', '--device', 'cuda:0'],
  env: stand_in_env['cuda'] + kernel_cache_env,
  depends: [adapter_libraries, stand_in_targets],
  suite: 'validation',
  timeout: 120,
)

test(
  'validation_intel_opencl',
  find_program('../../conformance/on_intel_adapter.sh'),
  args: validation_mistakes,
  suite: 'validation',
  timeout: 120,
)

validation_client = executable(
  'client',
  'client.c',
  dependencies: loader_dep,
  link_args: own_loader_link_args,
)

validation_programs = [
  validation_client,
  executable(
    'static_sycl_client',
    'client.c',
    c_args: '-DWITH_STATIC_SYCL',
    dependencies: loader_dep,
    link_args: [own_loader_link_args, '-s'],
  ),
  executable('with_libyoke', 'with_libyoke.c', dependencies: yoke_dep, link_args: own_loader_link_args),
]

foreach name, group : {'switches': 'Switches', 'correct_programs': 'CorrectPrograms'}
  test(
    'validation_' + name,
    python,
    args: [files('test_switches.py'), group],
    env: tool_test_env + {'SIMULATED_CUDA': stand_in_paths['cuda']},
    depends: [tool_test_depends, stand_in_targets, validation_programs, conformance_program, demo],
    suite: 'validation',
    timeout: 300,
  )
endforeach

if can_preload
  clients_folder = meson.project_source_root() / 'test' / 'clients'
  test(
    'validation_sycl',
    python,
    args: files('test_sycl.py'),
    env: tool_test_env + {'PYTHONPATH': tool_test_env['PYTHONPATH'] + ':' + clients_folder},
    depends: tool_test_depends,
    suite: 'slow',
    timeout: 600,
  )
endif
