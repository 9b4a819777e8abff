test(
  'tracing_print',
  executable('print_test', 'print_test.c', dependencies: [loader_dep, util_dep, cmocka_dep]),
  suite: 'layers',
)

tracing_programs = [
  executable('client', 'client.c', dependencies: [any_loader_dep, system_deps]),
  executable('odd_adapter', 'odd_adapter.c', link_with: tracing_library, dependencies: util_dep),
  executable(
    'short_kernels',
    'short_kernels.c',
    link_with: tracing_library,
    dependencies: util_dep,
  ),
  executable(
    'print_all',
    custom_target(
      'print_all_source',
      input: 'print_all.c.jinja',
      output: 'print_all.c',
      command: generate,
      depend_files: generator_files,
    ),
    dependencies: [util_dep.partial_dependency(includes: true, sources: true), system_deps],
    override_options: ['optimization=0'],
  ),
]

foreach name : ['modes', 'files', 'oneapi']
  test(
    'tracing_' + name,
    python,
    args: files('test_@0@.py'.format(name)),
    env: tool_test_env,
    depends: [tracing_programs, tool_test_depends, stand_in_targets],
    timeout: 120,
    suite: 'layers',
  )
endforeach
