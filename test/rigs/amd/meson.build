# The mock is the same for every release, and is built with the newest headers that are there.
hsa_headers = ''
foreach name, folder : {'rocm6_0': 'include', 'rocm6': 'usr/include', 'rocm7': 'usr/include'}
  if name in rig_packages
    hsa_headers = rig_packages[name] / folder
  endif
endforeach

if hsa_headers != ''
  # Searched last, because Debian's folder also has the headers of another C library.
  rig_targets += shared_library(
    'hsa-runtime64',
    'hsa/agents.c',
    'hsa/copy_engine.c',
    'hsa/executable.c',
    'hsa/image.c',
    'hsa/interop.c',
    'hsa/memory.c',
    'hsa/mock.c',
    'hsa/other_calls.c',
    'hsa/queue.c',
    'hsa/runtime_kernels.c',
    'hsa/sampler.c',
    'hsa/sharing.c',
    'hsa/signals.c',
    'hsa/virtual_memory.c',
    hip_binary_readers,
    c_args: ['-idirafter', hsa_headers],
    dependencies: util_dep,
    link_args: ['-Wl,-z,nodelete', '-Wl,--version-script=' + meson.current_source_dir() / 'hsa/exports.map'],
    link_depends: 'hsa/exports.map',
    override_options: runtime_options,
    soversion: 1,
  )
endif

rig_targets += hip_runtime_tests
rig_targets += two_processes
foreach name : ['exit', 'launches', 'runtime', 'sharing', 'translation']
  rig_tests += {name: [files('test_@0@.py'.format(name)), amd_models]}
endforeach
# conda-forge's ROCm has no headers of HIP.
rig_tests += {'declarations': [files('test_declarations.py'), ['rocm6', 'rocm7']]}
