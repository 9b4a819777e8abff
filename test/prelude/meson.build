language_kernels = files('language.kernels')

executor_test = executable(
  'executor_test',
  'executor_test.c',
  dependencies: [host_executor_dep, cmocka_dep],
)
test('executor', executor_test, args: language_kernels, suite: 'prelude')
test(
  'phases',
  executable('phases_test', 'phases_test.c', dependencies: [host_executor_dep, cmocka_dep]),
  suite: 'slow',
  timeout: 120,
)

print_prelude = executable('print_prelude', 'print_prelude.c', dependencies: prelude_dep)
check_target = find_program('check_target.py')
foreach target : ['gcc', 'clang', 'cuda', 'hip', 'opencl', 'spirv']
  test(
    'prelude-' + target,
    check_target,
    args: [target, print_prelude, language_kernels],
    suite: 'prelude',
    timeout: 120,
  )
endforeach
