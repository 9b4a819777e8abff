yoke_library = shared_library(
  'yoke',
  'allocation.c',
  'allocator.c',
  'block.c',
  'choice.c',
  'copy.c',
  'error.c',
  'kernel.c',
  'launch.c',
  'loop.c',
  'place.c',
  'reduction.c',
  'source.c',
  'unified.c',
  'view.c',
  c_args: '-fno-semantic-interposition',
  dependencies: [loader_dep, dependency('threads')],
  link_args: [
    runtime_link_args,
    '-Wl,--version-script=' + meson.current_source_dir() / 'yoke.map',
    '-Wl,-Bsymbolic-functions',
    '-Wl,--disable-new-dtags',
  ],
  link_depends: 'yoke.map',
  override_options: runtime_options,
  version: meson.project_version(),
  soversion: 0,
  install: true,
  install_rpath: '$ORIGIN/yoke',
)
yoke_dep = declare_dependency(link_with: yoke_library, dependencies: loader_dep)

# The files find the prefix from their own place, so that it can be moved.
pkgconfig_prefix = '${pcfiledir}/..'
foreach part : get_option('libdir').split('/')
  pkgconfig_prefix = pkgconfig_prefix / '..'
endforeach

foreach name : ['yoke', 'yoke-ur']
  configure_file(
    input: name + '.pc.in',
    output: name + '.pc',
    configuration: {
      'prefix': get_option('libdir').startswith('/') ? get_option('prefix') : pkgconfig_prefix,
      'libdir': '${prefix}' / get_option('libdir'),
      'includedir': '${prefix}' / get_option('includedir'),
      'version': meson.project_version(),
    },
    install_dir: get_option('libdir') / 'pkgconfig',
  )
endforeach
