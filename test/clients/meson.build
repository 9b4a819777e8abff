# For running by hand: `ninja -C build test/clients/basics`. Tests call the same caching script and
# do not depend on this target, because Meson would then make it part of every build.
custom_target(
  'basics',
  input: 'basics.cpp',
  output: 'basics',
  command: [python, '-B', files('oneapi.py'), '@INPUT@', '@OUTPUT@'],
  env: python_test_env,
  build_by_default: false,
)

if can_preload
  test(
    'sycl_basics',
    python,
    args: files('test_basics.py'),
    env: tool_test_env,
    depends: tool_test_depends,
    suite: 'slow',
    timeout: 600,
  )
endif
