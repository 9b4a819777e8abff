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

test(
  'abi_libraries',
  python,
  args: files('libraries_test.py'),
  env: python_test_env,
  depends: adapter_libraries,
  suite: 'abi',
)

foreach name, release : test_releases
  test(
    'abi_shipped_' + name,
    python,
    args: [files('shipped_test.py'), name, release['variable']],
    env: python_test_env,
    depends: [slots_test, two_fakes],
    timeout: 120,
    suite: release.get('suite', 'abi'),
  )
endforeach
