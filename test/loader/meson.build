fake_adapters = {}
foreach name, traits : {
  'cuda': ['CUDA', 'NONE'],
  'hip': ['HIP', 'NO_ERROR_TIME'],
  'level_zero': ['LEVEL_ZERO', 'NONE'],
  'wrong_version': ['CUDA', 'WRONG_VERSION'],
  'declines': ['CUDA', 'DECLINES'],
  'short_table': ['CUDA', 'SHORT_TABLE'],
  'long_table': ['CUDA', 'LONG_TABLE'],
  'plain_handles': ['CUDA', 'PLAIN_HANDLES'],
  'missing_symbol': ['CUDA', 'MISSING_SYMBOL'],
}
  fake_adapters += {
    name: shared_module(
      'fake_' + name,
      'fake_adapter.c',
      name_prefix: '',
      c_args: ['-DFAKE_BACKEND=UR_BACKEND_' + traits[0], '-DFAKE_FAULT=FAULT_' + traits[1]],
      dependencies: api_dep,
    ),
  }
endforeach

two_fakes = [fake_adapters['cuda'], fake_adapters['hip']]
two_fakes_env = {
  'UR_ADAPTERS_FORCE_LOAD': two_fakes[0].full_path() + ',' + two_fakes[1].full_path(),
}
foreach name, loader : {
  'api': loader_dep,
  'selection': loader_dep,
  'layer_chain': declare_dependency(link_with: loader_body),
}
  test(
    'loader_' + name,
    executable(name + '_test', name + '_test.c', dependencies: [loader, util_dep, cmocka_dep]),
    env: two_fakes_env,
    depends: two_fakes,
    suite: 'loader',
  )
endforeach

# A RUNPATH, unlike an RPATH, lets a test choose the loader with LD_LIBRARY_PATH.
any_loader_dep = declare_dependency(link_args: '-Wl,--enable-new-dtags', dependencies: loader_dep)

sandbox_files = [
  executable(
    'list_adapters',
    'list_adapters.c',
    dependencies: [any_loader_dep, util_dep],
    # A set-gid copy follows neither $ORIGIN nor LD_LIBRARY_PATH.
    build_rpath: meson.project_build_root(),
  ),
  shared_module('not_an_adapter', 'not_an_adapter.c', name_prefix: '', dependencies: loader_dep),
  adapter_libraries,
]
foreach _, fake : fake_adapters
  sandbox_files += fake
endforeach

foreach name : ['discovery', 'oneapi', 'earlier_oneapi']
  test(
    'loader_' + name,
    python,
    args: files(name + '_test.py'),
    env: python_test_env,
    depends: sandbox_files,
    timeout: 120,
    suite: 'loader',
  )
endforeach
