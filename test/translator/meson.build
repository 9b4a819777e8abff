test(
  'translator',
  python,
  args: files('test_translator.py'),
  env: tool_test_env,
  depends: [tool_test_depends, stand_in_targets],
  suite: 'slow',
  timeout: 600,
)
