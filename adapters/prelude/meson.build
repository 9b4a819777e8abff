stream_prelude = files(
  'text/types.h',
  'text/stream.h',
  'text/generic_math.h',
  'text/library.h',
  'text/stream_atomics.h',
  'text/grid_barrier.h',
)
opencl_prelude = files(
  'text/opencl.h',
  'text/types.h',
  'text/generic_math.h',
  'text/opencl_math.h',
  'text/library.h',
  'text/opencl_atomics.h',
)

embed = [python, files('embed.py')]
prelude_sources = []
foreach target, parts : {
  'host': files('host_binary.h', 'text/host.h', 'text/library.h', 'text/host_atomics.h'),
  'cuda': stream_prelude,
  'hip': stream_prelude,
  'opencl': opencl_prelude + files('text/opencl_grid.h'),
  'spirv': opencl_prelude + files('text/spirv_grid.h', 'text/grid_barrier.h'),
}
  prelude_sources += custom_target(
    input: files('frame.h', 'text/kernels.h') + parts,
    output: 'prelude_@0@.c'.format(target),
    command: [embed, 'adapters/prelude/prelude.h', 'prelude_' + target, '@OUTPUT@', '@INPUT@'],
  )
endforeach

prelude_dep = declare_dependency(
  link_with: static_library(
    'prelude',
    'includes.c',
    'phases.c',
    'rewrite.c',
    prelude_sources,
    dependencies: util_dep,
    gnu_symbol_visibility: 'hidden',
  ),
  dependencies: util_dep,
)
