if 'intel' in rig_packages
  rig_targets += shared_library(
    'mock_xe',
    'mock/address_space.c',
    'mock/buffer.c',
    'mock/commands.c',
    'mock/copy_engine.c',
    'mock/device_node.c',
    'mock/machine.c',
    'mock/query.c',
    'mock/queue.c',
    'mock/sync_object.c',
    # It defines `open` and its variants, which those two macros would rename.
    c_args: ['-isystem', rig_packages['intel'] / 'include', '-U_FORTIFY_SOURCE', '-U_FILE_OFFSET_BITS'],
    dependencies: util_dep,
    gnu_symbol_visibility: 'hidden',
  )
endif

foreach name : [
  'batching',
  'default',
  'images',
  'kernels',
  'libraries',
  'memory',
  'opencl',
  'persistent_cache',
  'queries',
]
  rig_tests += {name: [files('test_@0@.py'.format(name)), intel_models]}
endforeach
