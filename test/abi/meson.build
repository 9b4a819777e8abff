test(
  'abi_checks',
  executable('checks_test', 'checks_test.c', dependencies: [util_dep, cmocka_dep]),
  suite: 'abi',
)

slots_test = executable(
  'slots_test',
  custom_target(
    'slots_test_source',
    input: 'slots_test.c.jinja',
    output: 'slots_test.c',
    command: generate,
    depend_files: generator_files,
  ),
  dependencies: any_loader_dep,
)
test('abi_slots', slots_test, env: two_fakes_env, depends: two_fakes, suite: 'abi')

foreach name : ['libraries', 'shipped']
  test(
    'abi_' + name,
    python,
    args: files(name + '_test.py'),
    env: python_test_env,
    depends: [slots_test, two_fakes, adapter_libraries],
    timeout: 120,
    suite: 'abi',
  )
endforeach
