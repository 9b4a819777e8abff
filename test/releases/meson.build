made_up_loader = executable('made_up_loader', 'made_up_loader.c', dependencies: [api_dep, system_deps])
# The tests build it for each release. This build has the compiler and the linters look at it.
executable('client', 'client.c', 'sums.c', c_args: '-DRELEASE=20253', dependencies: loader_dep)

test(
  'releases_unknown',
  python,
  args: files('test_unknown.py'),
  env: tool_test_env,
  depends: [tool_test_depends, made_up_loader],
  timeout: 120,
  suite: 'releases',
)

foreach name, release : test_releases
  test(
    'release_' + name,
    python,
    args: [files('test_release.py'), name, release['variable']],
    env: tool_test_env,
    depends: tool_test_depends,
    timeout: 120,
    suite: release.get('suite', 'releases'),
  )
endforeach
