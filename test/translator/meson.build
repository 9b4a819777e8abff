test(
  'translator',
  python,
  args: files('test_translator.py'),
  env: tool_test_env,
  depends: [tool_test_depends, stand_in_targets],
  suite: 'slow',
  timeout: 600,
)

if can_preload
  test(
    'translator_language',
    python,
    args: files('test_language.py'),
    env: tool_test_env + {
      'PYTHONPATH': tool_test_env['PYTHONPATH'] + ':' + meson.project_source_root() / 'test/clients',
    },
    depends: [tool_test_depends, stand_in_targets],
    suite: ['slow', 'full_only'],
    timeout: 1200,
  )
endif
