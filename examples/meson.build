embed = generator(
  find_program('embed.py'),
  output: '@PLAINNAME@.h',
  arguments: ['@INPUT@', '@OUTPUT@'],
)

demo_kernels = files('demo/demo.kernels')
demo = executable(
  'yoke-demo',
  'demo/main.c',
  'demo/session.c',
  'demo/workloads.c',
  embed.process(demo_kernels),
  dependencies: loader_dep,
  link_args: own_loader_link_args,
)

spaces_examples = {}
foreach name : ['saxpy', 'heat', 'conjugate_gradient']
  spaces_examples += {
    name: executable(name, name + '.c', dependencies: yoke_dep, link_args: own_loader_link_args),
  }
endforeach

# What scripts/demo builds: everything but the tests.
alias_target('demo', demo, yoke_command, preload_library, adapter_libraries)
