util_library = static_library(
  'yoke_util',
  'code_image.c',
  'disk_cache.c',
  'elf_image.c',
  'error.c',
  'file.c',
  'log.c',
  'process.c',
  'range_map.c',
  'reply.c',
  'settings.c',
  'span.c',
  'spirv_tools.c',
  'text.c',
  'thread.c',
  'trace_request.c',
  'vendor_library.c',
  include_directories: root_include,
  dependencies: [api_dep, system_deps],
  gnu_symbol_visibility: 'hidden',
  pic: true,
)

util_dep = declare_dependency(
  link_with: util_library,
  include_directories: root_include,
  dependencies: [api_dep, system_deps],
)
