cmocka_dep = dependency('cmocka', required: get_option('tests'))
if not cmocka_dep.found()
  subdir_done()
endif

subdir('drivers')
subdir('prelude')
subdir('host')

subdir('unit')

subdir('conformance')

python_test_env = {
  'PYTHONDONTWRITEBYTECODE': '1',
  'PYTHONPATH': meson.current_source_dir(),
  'YOKE_BUILD_DIR': meson.project_build_root(),
}
subdir('loader')
subdir('abi')
subdir('bindings')
subdir('opencl')
subdir('level_zero')
subdir('tools')
subdir('clients')
subdir('cuda')
subdir('faults')
subdir('layers')
subdir('spaces')
