host_backend = static_library(
  'host_backend',
  '../core/absent/graph.c',
  '../core/absent/images.c',
  '../core/absent/peer.c',
  '../core/absent/pinning.c',
  '../core/absent/native.c',
  '../core/absent/partition.c',
  'board.c',
  'device.c',
  'job.c',
  'machine.c',
  'memory.c',
  'module.c',
  'pool.c',
  'queue.c',
  'schedule.c',
  'task.c',
  'team.c',
  'transfer.c',
  'virtual_memory.c',
  'waiting.c',
  dependencies: host_executor_dep,
  gnu_symbol_visibility: 'hidden',
  pic: true,
)

host_backend_dep = declare_dependency(link_with: host_backend, dependencies: host_executor_dep)
adapters += {'native_cpu': host_backend_dep}
