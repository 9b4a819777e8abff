level_zero_library = static_library(
  'level_zero_backend',
  '../core/absent/graph.c',
  '../core/absent/images.c',
  '../core/absent/pinning.c',
  '../core/absent/native.c',
  '../core/absent/partition.c',
  '../core/absent/virtual_memory.c',
  'commands.c',
  'compiler.c',
  'context.c',
  'copy_pieces.c',
  'device.c',
  'device_query.c',
  'event.c',
  'event_store.c',
  'kernel.c',
  'library.c',
  'module.c',
  'occupancy.c',
  'peer.c',
  'platform.c',
  'queue.c',
  'timestamps.c',
  dependencies: [util_dep, prelude_dep],
  gnu_symbol_visibility: 'hidden',
  pic: true,
)

level_zero_dep = declare_dependency(
  link_with: level_zero_library,
  dependencies: [util_dep, prelude_dep],
)
adapters += {'level_zero': level_zero_dep}
