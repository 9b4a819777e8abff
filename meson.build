project(
  'yoke',
  'c',
  version: '0.1.0',
  license: 'Apache-2.0 WITH LLVM-exception',
  meson_version: '>=0.61',
  # On a Debian without dpkg-dev, Meson's own libdir is lib64, where pkg-config does not look.
  default_options: ['c_std=c11', 'warning_level=2', 'buildtype=debugoptimized', 'libdir=lib'],
)

cc = meson.get_compiler('c')
add_project_arguments(
  '-D_GNU_SOURCE',
  '-DYOKE_VERSION="@0@"'.format(meson.project_version()),
  '-fno-plt',
  '-fstack-protector-strong',
  '-fstack-clash-protection',
  '-Wshadow',
  '-Wstrict-prototypes',
  '-Wmissing-prototypes',
  '-Wvla',
  language: 'c',
)

if get_option('invariants')
  add_project_arguments('-DYOKE_CHECKS_INVARIANTS', language: 'c')
endif

# Fortified calls need optimisation, and hide from a sanitizer. Some toolchains have their own level.
is_optimised = get_option('optimization') in ['2', '3'] and get_option('b_sanitize') == 'none'
if is_optimised and cc.get_define('_FORTIFY_SOURCE', args: '-O2') == ''
  add_project_arguments('-D_FORTIFY_SOURCE=2', language: 'c')
endif

# gcc's shared libubsan would load the system's libstdc++, where vendors' libraries need their own.
if cc.get_id() == 'gcc' and get_option('b_sanitize').contains('undefined')
  add_project_link_arguments('-static-libubsan', language: 'c')
endif

root_include = include_directories('.', 'include')
system_deps = [dependency('threads'), cc.find_library('dl'), cc.find_library('m')]

# A folder of their own, so that these libraries never shadow another oneAPI's.
runtime_dir = get_option('libdir') / 'yoke'

# A launch passes through a dozen files, and is measurably quicker when they are optimised as one.
# Clang would need a linker plugin that is not always installed.
launch_path_args = cc.get_id() == 'gcc' and is_optimised ? ['-flto=auto'] : []

# Each adapter's folder adds its name and the dependency that holds its code.
adapters = {}
# Each layer's folder adds its code.
layer_libraries = []

subdir('scripts')
subdir('util')
subdir('loader')
subdir('layers/tracing')
subdir('layers/validation')
subdir('adapters/prelude')
subdir('adapters/backend/absent')
subdir('adapters/core')
subdir('adapters/translator')
subdir('adapters/batching')
subdir('adapters/stream')
subdir('adapters/cuda')
subdir('adapters/hip')
subdir('adapters/host/executor')
subdir('adapters/host')
subdir('adapters/level_zero')
subdir('adapters/opencl')

# The runtime's libraries are built here, in one folder, because they find each other there.
# They stay mapped: drivers keep threads and exit handlers that lead into them.
runtime_link_args = ['-Wl,-z,nodelete', '-Wl,-z,relro', '-Wl,-z,now']
# Clang leaves a sanitizer's symbols for the program to supply.
runtime_options = ['b_lundef=@0@'.format(get_option('b_sanitize') == 'none')]

crash_recovery_program = executable(
  'yoke-trace-rescuer',
  crash_recovery_source,
  dependencies: util_dep,
  install: true,
  install_dir: runtime_dir,
)

translator_program = executable(
  'yoke-translate',
  translator_sources,
  dependencies: util_dep,
  install: true,
  install_dir: runtime_dir,
)

gateway_exports = configure_file(
  input: adapter_exports_template,
  output: 'gateway.map',
  configuration: {'NAME': 'GATEWAY'},
)
# Unlike the others it can be unloaded, which tells it of the teardown of the loader in front.
gateway_library = shared_library(
  'yoke_gateway',
  gateway_source,
  dependencies: util_dep,
  link_args: [
    '-Wl,-z,relro',
    '-Wl,-z,now',
    '-Wl,--version-script=' + meson.current_build_dir() / 'gateway.map',
  ],
  link_depends: gateway_exports,
  override_options: runtime_options,
  gnu_symbol_visibility: 'hidden',
  soversion: 0,
  install: true,
  install_dir: runtime_dir,
)

loader_library = shared_library(
  'ur_loader',
  loader_layer_list,
  link_whole: [loader_body, layer_libraries],
  dependencies: util_dep,
  link_args: [runtime_link_args, loader_link_args],
  link_depends: [loader_exports, crash_recovery_program, gateway_library],
  override_options: runtime_options,
  gnu_symbol_visibility: 'hidden',
  soversion: 0,
  install: true,
  install_dir: runtime_dir,
)
loader_dep = declare_dependency(link_with: loader_library, dependencies: api_dep)

adapter_libraries = []
foreach name, backend_dep : adapters
  exports = configure_file(
    input: adapter_exports_template,
    output: 'ur_adapter_@0@.map'.format(name),
    configuration: {'NAME': name.to_upper()},
  )
  # Intel's wheels bring an OpenCL ICD loader, which the system may lack. It finds the libraries
  # beside it only through an RPATH, which unlike a RUNPATH is inherited.
  looks_in_prefix = get_option('wheel') and name == 'opencl'
  adapter_libraries += shared_library(
    'ur_adapter_' + name,
    dependencies: [core_dep.as_link_whole(), backend_dep.as_link_whole()],
    link_args: [
      runtime_link_args,
      launch_path_args,
      looks_in_prefix ? ['-Wl,--disable-new-dtags'] : [],
      '-Wl,--version-script=' + meson.current_build_dir() / 'ur_adapter_@0@.map'.format(name),
    ],
    link_depends: [exports, translator_program],
    override_options: runtime_options,
    gnu_symbol_visibility: 'hidden',
    soversion: 0,
    install: true,
    install_dir: runtime_dir,
    install_rpath: looks_in_prefix ? '$ORIGIN/..' : '',
  )
endforeach

subdir('adapters/opt_in')
subdir('spaces')
subdir('tools')
subdir('examples')
subdir('scripts/packaging')

# The tests use everything above.
subdir('test')

# It takes what is installed, and the conformance suite is a part of that.
if get_option('wheel')
  subdir('scripts/packaging/wheel')
endif
