test(
  'declarations',
  find_program('declarations.py'),
  args: [meson.project_source_root(), cc.cmd_array()],
  suite: 'level_zero',
)

level_zero_programs = {}
foreach name : ['arithmetic', 'backend', 'misuse']
  level_zero_programs += {
    name: executable(name, name + '.c', dependencies: [level_zero_dep, cmocka_dep]),
  }
endforeach
test('arithmetic', level_zero_programs['arithmetic'], suite: 'level_zero')

level_zero_checked = find_program('checked.py')
test(
  'misuse',
  level_zero_checked,
  args: [
    '--expect=is using the same ze_event_handle_t for signal',
    '--expect=LEAK = 1',
    '--expect=EVENT_CLEAR',
    level_zero_test_driver,
    level_zero_programs['misuse'],
  ],
  suite: 'level_zero',
)

level_zero_modes = {'new': [], 'old': ['--old']}
foreach mode, options : level_zero_modes
  test(
    'backend_' + mode,
    level_zero_checked,
    args: [options, level_zero_test_driver, level_zero_programs['backend']],
    # The counter turns in under half a second.
    env: {'YOKE_TEST_LEVEL_ZERO_CLOCK_BITS': '23'},
    suite: 'level_zero',
    timeout: 120,
  )
endforeach
