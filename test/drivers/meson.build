# The stand-in drivers (docs/contributing/stand-ins.md). Tests that use them take:
#   stand_in_targets  for `depends`
#   stand_in_dirs     the folder of each, by name
#   stand_in_paths    a whole LD_LIBRARY_PATH, for 'cuda', 'hip6' and 'hip7'
#   stand_in_env      variables for test()'s `env`, which also select that adapter
stand_in_libraries = []
stand_in_dirs = {}

stand_in_arguments = {'gnu_symbol_visibility': 'hidden', 'override_options': runtime_options}
# The simulated CUDA driver can be closed, like the real one, until it has started.
cuda_link_args = ['-Wl,-Bsymbolic']
stand_in_link_args = ['-Wl,-z,nodelete'] + cuda_link_args

subdir('images')
subdir('cuda')
subdir('nvrtc')
subdir('hip')
subdir('health')

# Meson puts the folder of every library in a test's `depends` first on its LD_LIBRARY_PATH, in no
# fixed order, where the variants would shadow each other. Tests depend on this stamp instead.
stand_in_targets = [
  custom_target(output: 'stand_ins.stamp', command: ['touch', '@OUTPUT@'], depends: stand_in_libraries),
]

stand_in_paths = {'cuda': stand_in_dirs['cuda'] + ':' + stand_in_dirs['nvrtc']}
foreach name : ['hip6', 'hip7']
  stand_in_paths += {name: stand_in_dirs[name] + ':' + stand_in_paths['cuda']}
endforeach

stand_in_env = {}
foreach name, path : stand_in_paths
  stand_in_env += {
    name: {
      'LD_LIBRARY_PATH': path,
      'ONEAPI_DEVICE_SELECTOR': name == 'cuda' ? 'cuda:*' : 'hip:*',
      # The simulated driver runs no translated kernel, so only a test that asks gets SPIR-V.
      'YOKE_LLVM_PREFIX': meson.project_build_root() / 'no_llvm',
      # Else staging would depend on the cores, their load, and how much has been copied.
      'YOKE_STAGING_THREADS': '3',
      'YOKE_KERNEL_CACHE_DIR': meson.project_build_root() / 'kernel_cache',
    },
  }
endforeach
subdir('level_zero')
