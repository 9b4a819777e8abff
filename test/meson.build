cmocka_dep = dependency('cmocka', required: get_option('tests').enabled())
has_tests = get_option('tests').disable_auto_if(meson.is_subproject()).require(
  cmocka_dep.found() and opencl_dep.found() and cc.has_header('level_zero/ze_api.h'),
  error_message: 'the tests need cmocka, OpenCL and the Level Zero headers',
).allowed()

if get_option('b_sanitize') != 'none'
  subdir('sanitizers')
endif

if has_tests
  subdir('drivers')
  subdir('prelude')
  subdir('host')
  subdir('unit')
endif
# Its program is installed, with or without the tests.
subdir('conformance')
if not has_tests
  subdir_done()
endif

python_test_env = {
  'PYTHONDONTWRITEBYTECODE': '1',
  'PYTHONPATH': meson.current_source_dir(),
  'YOKE_BUILD_DIR': meson.project_build_root(),
}
# One release of oneAPI for each layout, and the variable that names its folder.
test_releases = {
  '2025.3': {'variable': 'YOKE_TEST_ONEAPI'},
  '2026.0': {'variable': 'YOKE_TEST_ONEAPI_2026_0', 'suite': 'slow'},
  '2026.1.2': {'variable': 'YOKE_TEST_ONEAPI_2026_1_2', 'suite': 'slow'},
  '2026.2': {'variable': 'YOKE_TEST_ONEAPI_2026_2'},
}
subdir('loader')
subdir('abi')
subdir('bindings')
subdir('opencl')
subdir('level_zero')
subdir('health')
subdir('tools')
if can_preload
  subdir('releases')
endif
subdir('clients')
subdir('cuda')
subdir('translator')
subdir('faults')
subdir('sharing')
subdir('fuzz')
subdir('layers')
subdir('spaces')
subdir('kernel_code')
subdir('soak')
subdir('random')
# A rig preloads its mock, and its drivers are built for x86-64.
if can_preload and host_machine.cpu_family() == 'x86_64'
  subdir('rigs')
endif
