simulated_tests = executable(
  'simulated_tests',
  'absence.c',
  'batch_contents.c',
  'batch_trials.c',
  'batches.c',
  'bindless.c',
  'command_buffers.c',
  'cache.c',
  'current_device.c',
  'device_id.c',
  '../../adapters/stream/pci.c',
  'devices.c',
  'failed_waits.c',
  'faults.c',
  'harness.c',
  'images.c',
  'imports.c',
  'interop.c',
  'kernel_abi.c',
  'launches.c',
  'neighbours.c',
  'nvrtc_choice.c',
  'old_hip.c',
  'open_waits.c',
  'process.c',
  'root_barrier.c',
  'simulator.c',
  'transfers.c',
  'translation.c',
  dependencies: [conformance_fixture_dep, driver_images_dep],
  # For its clock_gettime.
  export_dynamic: true,
)

linked_neighbour = shared_module(
  'linked_neighbour',
  'linked_neighbour.c',
  include_directories: root_include,
  link_with: simulated_driver,
)
# As for stand_in_targets.
linked_neighbour_stamp = custom_target(
  output: 'linked_neighbour.stamp',
  command: ['touch', '@OUTPUT@'],
  depends: linked_neighbour,
)

shared_topics = 'bindless/*,neighbours/*,current_device/*,failed_waits/*,'
shared_topics += 'absence/driver_*,command_buffers/*,devices/*,interop/*,kernel_abi/*,launches/*,process/*,transfers/*'

# The environment to start from, the tests to run, and optionally a stand-in to use in its place.
simulated_runs = {
  'cuda_code': ['cuda', 'device_id/*,nvrtc_choice/*,root_barrier/cuda_*'],
  'cuda_code_before_12_4': ['cuda', 'kernel_abi/*', 'cuda_without_optional'],
  'hip_code': ['hip7', 'device_id/*,root_barrier/hip_*'],
  'simulator': ['cuda', 'simulator/*'],
  'cuda': ['cuda', shared_topics + ',faults/*'],
  'translation': ['cuda', 'translation/*'],
  'batches': ['cuda', 'batches/*,batch_contents/*,batch_trials/*'],
  'hip_batches': ['hip7', 'batch_contents/*,batch_trials/*'],
  'cuda_imports': ['cuda', 'imports/*,open_waits/*'],
  'hip_imports': ['hip7', 'imports/*'],
  'memory_cache': ['cuda', 'cache/*'],
  'cuda_without_optional': ['cuda', 'without_optional', 'cuda_without_optional'],
  'cuda_without_required': ['cuda', 'without_required', 'cuda_without_required'],
  'hip5': ['hip7', 'with_rocm_5', 'hip5'],
  # ROCm 6 aborts on a kernel's fault.
  'hip6': ['hip6', shared_topics + ',old_hip/*'],
  'hip7': ['hip7', shared_topics + ',faults/*'],
}

foreach name, run : simulated_runs
  variables = stand_in_env[run[0]] + {'LINKED_NEIGHBOUR': linked_neighbour.full_path()}
  if run.length() > 2
    variables += {'LD_LIBRARY_PATH': stand_in_dirs[run[2]] + ':' + stand_in_paths['cuda']}
  endif
  test(
    name,
    simulated_tests,
    args: run[1],
    env: variables,
    depends: [adapter_libraries, stand_in_targets, linked_neighbour_stamp],
    suite: 'simulated',
    timeout: 300,
  )
endforeach

foreach release : can_preload ? ['2025_3', '2026_2'] : []
  foreach name : ['recorded_launches', 'spirv_only']
    test(
      'sycl_@0@_@1@'.format(name, release),
      python,
      args: files('test_@0@.py'.format(name)),
      env: tool_test_env + {
        'PYTHONPATH': tool_test_env['PYTHONPATH'] + ':' + meson.project_source_root() / 'test/clients',
        'SIMULATED_CUDA': stand_in_paths['cuda'],
        'SIMULATED_HIP': stand_in_paths['hip7'],
        'YOKE_RELEASE': release,
      },
      depends: [tool_test_depends, stand_in_targets],
      suite: 'slow',
      timeout: 600,
    )
  endforeach
endforeach
