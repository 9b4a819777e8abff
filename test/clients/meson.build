beside_libyoke = executable(
  'beside_libyoke',
  'beside_libyoke.c',
  dependencies: [yoke_dep, system_deps],
  link_args: own_loader_link_args,
)

client_names = [
  'additions',
  'basics',
  'bindless_copies',
  'cached',
  'capture',
  'graphs',
  'images',
  'opencl_interop',
  'plugin',
  'profiled',
  'root_group',
  'sanitized',
  'sharing',
  'vulkan_interop',
  'workloads',
]
# The compiler's sanitizer needs the runtime that came with it.
client_absences = ['additions_2025_3', 'sanitized_2026_0', 'sanitized_2026_1_2', 'sanitized_2026_2']
# Native recording came with 2026.1.
client_absences += ['capture_2025_3', 'capture_2026_0']
# These releases' clients are not built for NVIDIA.
client_absences += ['vulkan_interop_2026_0', 'vulkan_interop_2026_1_2']

foreach dotted, entry : test_releases
  release = dotted.underscorify()
  suites = entry.get('suite', '') == 'slow' ? ['slow', 'full_only'] : 'slow'
  foreach name : client_names
    if name + '_' + release in client_absences
      continue
    endif
    program = release == '2025_3' ? name : name + '_' + release

    # For running by hand: `ninja -C build-test test/clients/basics`. Tests call the same caching script and
    # do not depend on this target, because Meson would then make it part of every build.
    custom_target(
      program,
      input: name + '.cpp',
      output: program,
      command: [python, '-B', files('oneapi.py'), '@INPUT@', '@OUTPUT@'],
      env: python_test_env + {'YOKE_RELEASE': release},
      build_by_default: false,
    )

    if can_preload
      test(
        'sycl_' + program,
        python,
        args: files('test_@0@.py'.format(name)),
        env: tool_test_env + {'SIMULATED_CUDA': stand_in_paths['cuda'], 'YOKE_RELEASE': release},
        depends: [tool_test_depends, stand_in_targets, beside_libyoke],
        suite: suites,
        timeout: 600,
      )
    endif
  endforeach
endforeach

if can_preload
  foreach subject : ['ids', 'memory', 'atomics', 'groups', 'math', 'integers', 'images', 'output']
    test(
      'sycl_language_' + subject,
      python,
      args: [files('test_language.py'), 'Language.test_' + subject],
      env: tool_test_env,
      depends: tool_test_depends,
      suite: ['slow', 'full_only'],
      timeout: 600,
    )
  endforeach
endif
