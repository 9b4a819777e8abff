# The vendors' real user-mode drivers over mocks (docs/contributing/rigs.md).

# The folder of each rig's packages, by name, for those that are installed.
rig_packages = {}
foreach entry : get_option('rigs')
  parts = entry.split('=')
  rig_packages += {parts[0]: parts[1]}
endforeach

intel_models = ['bmg', 'lnl', 'dg2', 'pvc', 'pvc_2tile']
amd_models = ['rocm6_0', 'rocm6', 'rocm7']

# Each vendor's folder adds its mock and its programs, where their packages are installed.
rig_targets = []
# It also adds its tests, installed or not, as NAME: [SCRIPT, MODELS].
rig_tests = {}
foreach name : ['demo', 'conformance', 'clients']
  rig_tests += {name: [files('test_@0@.py'.format(name)), intel_models + amd_models]}
endforeach
rig_tests += {'loops': [files('test_loops.py'), ['bmg'] + amd_models]}
rig_targets += [spaces_builds, kernel_code_programs['checks'], kernel_code_programs['sources']]
subdir('intel')
subdir('amd')

# Tests depend on a stamp, for the reason given in test/drivers/meson.build.
rig_stamp = custom_target(output: 'rigs.stamp', command: ['touch', '@OUTPUT@'], depends: rig_targets)
rig_python_path = ':'.join(
  tool_test_env['PYTHONPATH'],
  meson.current_source_dir(),
  meson.project_source_root() / 'test' / 'clients',
)

foreach name, entry : rig_tests
  foreach model : entry[1]
    test(
      '@0@_@1@'.format(model, name),
      python,
      args: entry[0],
      env: tool_test_env + {'PYTHONPATH': rig_python_path, 'YOKE_RIG': model},
      depends: [tool_test_depends, rig_stamp, conformance_program, conformance_probe, demo],
      suite: ['rigs', model],
      timeout: 900,
    )
  endforeach
endforeach
