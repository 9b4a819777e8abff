hip_binary_readers = files('binary.c', 'metadata.c', 'msgpack.c')

hip_binding = static_library(
  'hip_binding',
  'commands.c',
  'compiler.c',
  'driver.c',
  'graph_chain.c',
  'graph_nodes.c',
  'guarded_calls.c',
  'health.c',
  'module.c',
  'surface.c',
  hip_binary_readers,
  dependencies: util_dep,
  c_args: launch_path_args,
  gnu_symbol_visibility: 'hidden',
)

hip_backend_dep = declare_dependency(
  link_with: [stream_library, hip_binding, batching_library],
  dependencies: [util_dep, prelude_dep],
)

adapters += {'hip': hip_backend_dep}
