loader_generated = custom_target(
  'loader_entry',
  input: [template_dir / 'ur_loader_entry.c.jinja', template_dir / 'ur_loader.map.jinja'],
  output: ['ur_loader_entry.c', 'ur_loader.map'],
  command: generate,
  depend_files: generator_files,
)
loader_exports = loader_generated[1]

# All but the list of layers, so that a test can supply its own.
loader_body = static_library(
  'yoke_loader',
  'adapter_file.c',
  'adapters.c',
  'bypass.c',
  'client.c',
  'config.c',
  'device_sanitizer.c',
  'device_selection.c',
  'discovery.c',
  'dispatch.c',
  'folders.c',
  'forced_adapters.c',
  'layer_chain.c',
  'lifetime.c',
  loader_generated[0],
  dependencies: util_dep,
  gnu_symbol_visibility: 'hidden',
  pic: true,
)
gateway_source = files('gateway.c')
loader_layer_list = files('layer_list.c')

# Symbolic, so that the loader's calls and tables stay its own when another loader is in the process.
loader_link_args = [
  '-Wl,--version-script=' + meson.current_build_dir() / 'ur_loader.map',
  '-Wl,-Bsymbolic-functions',
]
