fill_ptx = import('fs').read('fill.ptx').replace('\n', '\\n')
configure_file(output: 'fill_ptx.h', configuration: {'FILL_PTX': '"' + fill_ptx + '"'})

cuda_binding = static_library(
  'cuda_binding',
  'binary.c',
  'commands.c',
  'compiler.c',
  'driver.c',
  'graph_capture.c',
  'graph_nodes.c',
  'health.c',
  'module.c',
  'parameters.c',
  'ptx.c',
  'root_barrier.c',
  'surface.c',
  dependencies: util_dep,
  c_args: launch_path_args,
  gnu_symbol_visibility: 'hidden',
)

cuda_backend_dep = declare_dependency(
  link_with: [stream_library, cuda_binding, batching_library],
  dependencies: [util_dep, prelude_dep],
)

adapters += {'cuda': cuda_backend_dep}
