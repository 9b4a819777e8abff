# A wheel's build has the headers, and an ICD loader to link with, from one of its requirements.
package = ''
if get_option('wheel')
  where = 'import nvidia.cuda_opencl as package; print(*package.__path__)'
  package = run_command(python, '-c', where, check: false).stdout().strip()
endif
if package != '' and not get_option('opencl').disabled()
  opencl_dep = declare_dependency(
    compile_args: ['-isystem', package / 'include'],
    link_args: package / 'lib/libOpenCL.so.1',
  )
else
  opencl_dep = dependency('OpenCL', required: get_option('opencl'))
endif
if not opencl_dep.found()
  subdir_done()
endif

opencl_library = static_library(
  'yoke_opencl',
  absent['bindless'],
  absent['dynamic_link'],
  absent['flush'],
  absent['external_memory'],
  absent['semaphores'],
  absent['graph'],
  absent['lending'],
  absent['peer'],
  absent['pinning'],
  absent['queue_state'],
  absent['sharing'],
  absent['thread'],
  absent['virtual_memory'],
  'argument.c',
  'binary.c',
  'client_buffer.c',
  'compile.c',
  'context.c',
  'device.c',
  'device_query.c',
  'driver.c',
  'event.c',
  'extents.c',
  'function.c',
  'host_copy.c',
  'host_task.c',
  'image.c',
  'launch.c',
  'memory.c',
  'module.c',
  'native.c',
  'partition.c',
  'platform.c',
  'queue.c',
  'queue_handle.c',
  'rectangle.c',
  'sampler.c',
  'slab.c',
  'source_log.c',
  'submit.c',
  'transfer.c',
  'wait_at_exit.c',
  dependencies: [util_dep, prelude_dep, opencl_dep],
  gnu_symbol_visibility: 'hidden',
)

adapters += {'opencl': declare_dependency(link_with: opencl_library, dependencies: [prelude_dep, opencl_dep])}
