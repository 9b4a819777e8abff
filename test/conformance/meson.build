fs = import('fs')

suite_kernels = fs.read('suite.kernels').replace('\\', '\\\\').replace('"', '\\"')
configure_file(
  output: 'suite_kernels.h',
  configuration: {'SUITE_KERNELS': '"' + suite_kernels.replace('\n', '\\n') + '"'},
)

conformance_fixture_dep = declare_dependency(
  link_whole: static_library(
    'conformance_fixture',
    'fixture/bindless.c',
    'fixture/checks.c',
  'fixture/external.c',
    'fixture/gate.c',
    'fixture/memory.c',
    'fixture/objects.c',
    'fixture/programs.c',
    'fixture/session.c',
    'fixture/spirv.c',
    'runner/suite.c',
    dependencies: util_dep,
  ),
  dependencies: [loader_dep, util_dep, prelude_dep],
)

conformance_harness_dep = declare_dependency(
  link_whole: static_library(
    'conformance_harness',
    'runner/main.c',
    'runner/report.c',
    'runner/worker.c',
    dependencies: util_dep,
  ),
  dependencies: conformance_fixture_dep,
)

conformance_program = executable(
  'yoke-conformance',
  'known_faults.c',
  'topics/adapter.c',
  'topics/device.c',
  'topics/health.c',
  'topics/context.c',
  'topics/loops.c',
  'topics/program.c',
  'topics/dynamic_link.c',
  'topics/constants.c',
  'topics/variables.c',
  'topics/usm.c',
  'topics/registration.c',
  'topics/pools.c',
  'topics/peer.c',
  'topics/virtual_memory.c',
  'topics/transfer.c',
  'topics/bulk.c',
  'topics/buffer.c',
  'topics/image.c',
  'topics/bindless.c',
  'topics/samplers.c',
  'topics/moves.c',
  'topics/kernel.c',
  'topics/launch.c',
  'topics/given_arguments.c',
  'topics/surroundings.c',
  'topics/group.c',
  'topics/cooperative.c',
  'topics/claims.c',
  'topics/queue.c',
  'topics/overlap.c',
  'topics/native.c',
  'topics/neighbours.c',
  'topics/sub_device.c',
  'topics/event.c',
  'topics/reusable_event.c',
  'topics/sharing.c',
  'topics/host_task.c',
  'topics/external_memory.c',
  'topics/semaphores.c',
  'topics/device_wait.c',
  'topics/graphs.c',
  'topics/command_buffer.c',
  'topics/capture.c',
  'topics/waiting_run.c',
  'topics/threads.c',
  'topics/handles.c',
  'topics/mistakes.c',
  'topics/lifetime.c',
  dependencies: conformance_harness_dep,
  link_args: own_loader_link_args,
  install: true,
  install_dir: runtime_dir,
  install_rpath: '$ORIGIN',
)

if not has_tests
  subdir_done()
endif

# One entry for each driver that the suite runs on: the adapter's name, a device selector, and
# optionally the driver's environment, the targets that it needs built, a 'filter' of tests, and
# 'suite': 'slow', which also adds the slow tests.
conformance_runs = {
  'host': {'adapter': 'native_cpu', 'device': 'native_cpu:*'},
  'host_slow': {'adapter': 'native_cpu', 'device': 'native_cpu:*', 'suite': 'slow'},
  'simulated_cuda': {
    'adapter': 'cuda',
    'device': 'cuda:0',
    'env': stand_in_env['cuda'] + {'YOKE_SIM_MEMORY_MIB': '64'},
    'depends': stand_in_targets,
  },
  'simulated_cuda_batched': {
    'adapter': 'cuda',
    'device': 'cuda:0',
    'env': stand_in_env['cuda'] + {'YOKE_BATCH': 'on'},
    'depends': stand_in_targets,
    'suite': 'slow',
  },
  'simulated_cuda_with_graphs_that_wait': {
    'adapter': 'cuda',
    'device': 'cuda:0',
    'env': stand_in_env['cuda'] + {'YOKE_SIM_GRAPHS_WAIT': '1'},
    'depends': stand_in_targets,
    'filter': 'loops/a_new_*',
  },
  'simulated_cuda_plain': {
    'adapter': 'cuda',
    'device': 'cuda:0',
    'env': stand_in_env['cuda'] + {'YOKE_MEMORY_CACHE': '0', 'YOKE_STAGED_COPIES': 'off', 'YOKE_BATCH': 'off'},
    'depends': stand_in_targets,
    'suite': 'slow',
  },
  'simulated_cuda_with_system_usm': {
    'adapter': 'cuda',
    'device': 'cuda:0',
    'env': stand_in_env['cuda'] + {'YOKE_SIM_PAGEABLE_ACCESS': '1'},
    'depends': stand_in_targets,
    'filter': 'command_buffer/*,transfer/*,usm/system_*',
  },
  'hip6_front': {
    'adapter': 'hip',
    'device': 'hip:0',
    'env': stand_in_env['hip6'],
    'depends': stand_in_targets,
    'suite': 'slow',
  },
  'hip7_front_without_images': {
    'adapter': 'hip',
    'device': 'hip:0',
    'env': stand_in_env['hip7'] + {'YOKE_SIM_HIP_IMAGES': '0'},
    'depends': stand_in_targets,
    'filter': 'image/*,bindless/*,device/*',
  },
  'hip7_front': {
    'adapter': 'hip',
    'device': 'hip:1',
    'env': stand_in_env['hip7'],
    'depends': stand_in_targets,
  },
}

foreach name, run : conformance_runs
  if run['adapter'] in adapters
    file = meson.project_build_root() / 'libur_adapter_@0@.so.0'.format(run['adapter'])
    suite = run.get('suite', 'conformance')
    test(
      'conformance_' + name,
      conformance_program,
      args: ['--adapter', file, '--device', run['device'], suite == 'slow' ? ['--slow'] : []] + ['--filter', run.get('filter', '*')],
      env: {'YOKE_KERNEL_CACHE_DIR': meson.project_build_root() / 'kernel_cache'} + run.get('env', {}),
      depends: [adapter_libraries, run.get('depends', [])],
      suite: suite,
      timeout: 600,
    )
  endif
endforeach

# A skip passes, so these runs see that the features beyond portable source are really reached.
without_skips = find_program('without_skips.sh')
imports = {'cuda': ',external_memory/,semaphores/', 'hip': ',external_memory/[!i]*'}
foreach adapter, driver : {'cuda': 'cuda', 'hip': 'hip7'}
  test(
    'conformance_unskipped_' + adapter,
    without_skips,
    args: [
      [conformance_program, '--device', adapter + ':0', '--filter', 'variables/,samplers/' + imports[adapter]],
      ['--adapter', meson.project_build_root() / 'libur_adapter_@0@.so.0'.format(adapter)],
    ],
    env: stand_in_env[driver] + {'YOKE_KERNEL_CACHE_DIR': meson.project_build_root() / 'kernel_cache'},
    depends: [adapter_libraries, stand_in_targets],
    suite: 'conformance',
    timeout: 120,
  )
endforeach
beyond_portable_source = 'constants/,variables/,samplers/'

test(
  'conformance_intel_opencl',
  find_program('on_intel_adapter.sh'),
  args: conformance_program,
  suite: 'slow',
  timeout: 600,
)

test(
  'support_table',
  find_program('support_table.py'),
  args: ['--check', meson.project_build_root()],
  depends: [adapter_libraries, conformance_program, stand_in_targets, level_zero_test_driver],
  suite: 'slow',
  timeout: 900,
)

conformance_probe = executable('probe', 'runner/probe.c', dependencies: conformance_harness_dep)
if 'native_cpu' in adapters
  test(
    'conformance_runner',
    find_program('runner/runner_test.py'),
    args: [
      conformance_probe,
      yoke_command,
      meson.project_build_root() / 'libur_adapter_native_cpu.so.0',
    ],
    depends: [adapter_libraries, conformance_program],
    suite: 'conformance',
    timeout: 120,
  )
endif

# The vendors' own compilers, which no run on a stand-in driver uses.
foreach target : ['cuda', 'hip', 'opencl']
  test(
    'conformance_kernels_' + target,
    check_target,
    args: [target, print_prelude, files('suite.kernels'), '--only-build'],
    suite: 'conformance',
    timeout: 120,
  )
endforeach
