foreach name : ['basics', 'cached', 'graphs', 'profiled', 'images', 'opencl_interop', 'root_group', 'sanitized', 'workloads']
  # For running by hand: `ninja -C build-test test/clients/basics`. Tests call the same caching script and
  # do not depend on this target, because Meson would then make it part of every build.
  custom_target(
    name,
    input: name + '.cpp',
    output: name,
    command: [python, '-B', files('oneapi.py'), '@INPUT@', '@OUTPUT@'],
    env: python_test_env,
    build_by_default: false,
  )

  if can_preload
    test(
      'sycl_' + name,
      python,
      args: files('test_@0@.py'.format(name)),
      env: tool_test_env + {'SIMULATED_CUDA': stand_in_paths['cuda']},
      depends: [tool_test_depends, stand_in_targets],
      suite: 'slow',
      timeout: 600,
    )
  endif
endforeach
