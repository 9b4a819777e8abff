front_sources = files('array.c', 'external.c', 'graph.c', 'memory.c', 'module.c', 'runtime.c', 'stream.c')
front_compiler_sources = files('compiler.c')
front_arguments = stand_in_arguments + {
  'dependencies': [driver_images_dep, prelude_dep],
  'link_args': stand_in_link_args,
}

subdir('5')
subdir('6')
subdir('7')
