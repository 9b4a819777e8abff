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
foreach name : ['saxpy', 'kernels', 'heat', 'conjugate_gradient', 'ring', 'molecules']
  spaces_examples += {
    name: executable(name, name + '.c', dependencies: yoke_dep, link_args: own_loader_link_args),
  }
endforeach

# Open MPI's own pkg-config module, which unlike its compiler wrapper serves a cross build too.
mpi_dep = dependency('ompi-c', required: false)
mpi_examples = []
if mpi_dep.found()
  mpi_examples += executable(
    'heat_mpi',
    'heat_mpi.c',
    dependencies: [yoke_dep, mpi_dep.as_system()],
    link_args: own_loader_link_args,
  )
endif

# A project of its own, which the tests build against an installed Yoke. This is for the linters.
static_library(
  'example_adapter',
  'adapter/device.c',
  'adapter/queue.c',
  'adapter/table.c',
  c_args: '-Wno-unused-parameter',
  dependencies: api_dep,
)

# What scripts/demo builds: everything but the tests.
alias_target('demo', demo, yoke_command, preload_library, adapter_libraries)
