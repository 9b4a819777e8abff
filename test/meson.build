cmocka_dep = dependency('cmocka', required: get_option('tests'))
if not cmocka_dep.found()
  subdir_done()
endif

subdir('drivers')
subdir('prelude')
subdir('host')
subdir('bindings')

subdir('unit')

subdir('conformance')
subdir('level_zero')
subdir('cuda')
