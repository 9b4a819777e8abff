language_kernels = files('language.kernels')

executor_test = executable(
  'executor_test',
  'executor_test.c',
  dependencies: [host_executor_dep, cmocka_dep],
)
test('executor', executor_test, args: language_kernels, suite: 'prelude')
