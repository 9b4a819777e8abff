subdir('validation')
subdir('tracing')

if can_preload
  test(
    'layers_gateway',
    python,
    args: files('test_gateway.py'),
    env: tool_test_env + {'PYTHONPATH': tool_test_env['PYTHONPATH'] + ':' + clients_folder},
    depends: tool_test_depends,
    suite: 'slow',
    timeout: 600,
  )
endif
