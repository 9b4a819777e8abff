project(
  'yoke',
  'c',
  version: '0.1.0',
  license: 'Apache-2.0 WITH LLVM-exception',
  meson_version: '>=0.61',
  default_options: ['c_std=c11', 'warning_level=2', 'buildtype=debugoptimized'],
)

cc = meson.get_compiler('c')
add_project_arguments(
  '-D_GNU_SOURCE',
  '-DYOKE_VERSION="@0@"'.format(meson.project_version()),
  '-fno-plt',
  '-fstack-protector-strong',
  '-Wshadow',
  '-Wstrict-prototypes',
  '-Wmissing-prototypes',
  '-Wvla',
  language: 'c',
)

root_include = include_directories('.', 'include')
system_deps = [dependency('threads'), cc.find_library('dl'), cc.find_library('m')]

# A folder of their own, so that these libraries never shadow another oneAPI's.
runtime_dir = get_option('libdir') / 'yoke'

# Each adapter's folder adds its name and the dependency that holds its code.
adapters = {}

subdir('scripts')
subdir('util')
subdir('adapters/prelude')

# Last, because the tests use everything above.
subdir('test')
