tool_test_env = python_test_env + {
  'PYTHONPATH': python_test_env['PYTHONPATH'] + ':' + meson.current_source_dir(),
}
tool_test_depends = [yoke_command, preload_library, adapter_libraries]
# A sanitized loader cannot go into programs that were built without that sanitizer.
can_preload = get_option('b_sanitize') == 'none'

# Each with its suite.
tool_tests = {'usage': 'tools', 'info': 'tools', 'demo': 'tools', 'docs': 'tools', 'levels': 'tools'}
if can_preload
  tool_tests += {
    'run': 'tools',
    'level_zero_choice': 'tools',
    'install': 'tools',
    'earlier_sycl': 'tools',
    'opt_in': 'tools',
    'bench': 'tools',
    'bench_rivals': 'tools',
    'consumers': 'slow',
    'mpi': 'slow',
  }
endif

foreach name, suite : tool_tests
  test(
    'yoke_' + name,
    python,
    args: files('test_@0@.py'.format(name)),
    env: tool_test_env + {'SIMULATED_CUDA': stand_in_paths['cuda']},
    depends: [
      tool_test_depends,
      stand_in_targets,
      fake_adapters['level_zero'],
      fake_adapters['declines'],
      fake_adapters['cuda'],
      conformance_program,
      demo,
      manual_page,
      mpi_examples,
      opt_in_libraries,
    ],
    suite: suite,
    timeout: 120,
  )
endforeach
