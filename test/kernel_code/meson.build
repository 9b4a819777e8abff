kernel_code_programs = {}
foreach name : ['checks', 'mistaken', 'sources', 'time_barriers']
  kernel_code_programs += {
    name: executable(name, name + '.c', dependencies: [yoke_dep, system_deps], link_args: own_loader_link_args),
  }
endforeach
kernel_code_programs += {
  'springs': executable(
    'springs',
    '../../examples/springs/springs.c',
    custom_target(
      input: '../../examples/springs/chain.kernels',
      output: 'chain.kernels.h',
      depfile: 'chain.kernels.d',
      command: [python, files('../../scripts/packaging/embed.py'), '@INPUT@', '@OUTPUT@', '--depfile', '@DEPFILE@'],
    ),
    dependencies: [yoke_dep, system_deps],
    link_args: own_loader_link_args,
  ),
}
test(
  'kernel_code_example',
  kernel_code_programs['springs'],
  env: spaces_cache + spaces_runs['host']['env'],
  depends: adapter_libraries,
  suite: 'spaces',
)

# A name of spaces_runs, and its suite.
foreach device, suite : {'host': 'spaces', 'cuda_auto': 'slow', 'opencl': 'slow', 'level_zero': 'slow'}
  run = spaces_runs[device]
  foreach what, options : {
    'asserts': {'program': 'checks'},
    'debugged': {'program': 'checks', 'env': {'YOKE_DEBUG': '1'}},
    'sources': {'program': 'sources'},
  }
    test(
      'kernel_code_@0@_@1@'.format(what, device),
      find_program('env'),
      args: [run.get('under', []), kernel_code_programs[options['program']]],
      env: spaces_cache + run['env'] + options.get('env', {}),
      depends: [adapter_libraries, stand_in_targets],
      suite: suite,
      timeout: 300,
    )
  endforeach
endforeach

foreach name : ['checks', 'sources']
  test(
    'kernel_code_@0@_with_nvrtc'.format(name),
    python,
    args: [files('../spaces/with_nvrtc.py'), kernel_code_programs[name]],
    env: stand_in_env['cuda'] + {
      'LD_LIBRARY_PATH': stand_in_dirs['cuda'],
      'PYTHONPATH': tool_test_env['PYTHONPATH'],
      'YOKE_DEBUG': '1',
      'YOKE_TEST_ONLY_BUILDS': '1',
    },
    depends: [adapter_libraries, stand_in_targets],
    suite: 'slow',
    timeout: 300,
  )
endforeach

# A plain `cc` cannot link to libraries that need a sanitizer.
kernel_code_scripts = {'reference': 'spaces'}
if get_option('b_sanitize') == 'none'
  kernel_code_scripts += {'embedding': 'spaces', 'debugging': 'slow', 'compilers': 'slow'}
endif
foreach name, suite : kernel_code_scripts
  test(
    'kernel_code_' + name,
    python,
    args: files('test_@0@.py'.format(name)),
    env: tool_test_env + {'SIMULATED_CUDA': stand_in_paths['cuda']},
    depends: [yoke_library, adapter_libraries, stand_in_targets, manual_page],
    suite: suite,
    timeout: 300,
  )
endforeach
