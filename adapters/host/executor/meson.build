host_executor_dep = declare_dependency(
  link_with: static_library(
    'host_executor',
    'binary.c',
    'compile.c',
    'cpu_info.c',
    'fibre.c',
    'module.c',
    'run.c',
    'workspace.c',
    dependencies: [util_dep, prelude_dep, system_deps],
    gnu_symbol_visibility: 'hidden',
  ),
  dependencies: [util_dep, prelude_dep, system_deps],
)
