# An RPATH, unlike a RUNPATH, beats the LD_LIBRARY_PATH that oneAPI's setvars.sh sets.
own_loader_link_args = ['-Wl,--disable-new-dtags']

# All but what stands in front of libsycl, so that a test can take libsycl's place.
hook_sources = files('hook/contents.c', 'hook/descriptor.c', 'hook/registry.c', 'hook/relabel.c')

preload_library = shared_library(
  'yoke_preload',
  'preload.c',
  'hook/interpose.c',
  hook_sources,
  dependencies: util_dep,
  link_args: runtime_link_args,
  override_options: runtime_options,
  gnu_symbol_visibility: 'hidden',
  install: true,
  install_dir: runtime_dir,
)

up_from_bindir = '$ORIGIN'
foreach part : get_option('bindir').split('/')
  up_from_bindir = up_from_bindir / '..'
endforeach

# What the command shares with the benchmarks.
tools_library = static_library(
  'yoke_tools',
  'command.c',
  'inventory.c',
  'library_path.c',
  'selection.c',
  dependencies: util_dep,
)

subdir('bench')

yoke_command = executable(
  'yoke',
  'bench.c',
  'conform.c',
  'info.c',
  'main.c',
  'passed_checks.c',
  'program_oneapi.c',
  'run.c',
  link_with: tools_library,
  link_depends: bench_program,
  dependencies: [yoke_dep, util_dep],
  link_args: own_loader_link_args,
  build_rpath: '$ORIGIN',
  install: true,
  # A libdir outside the prefix is absolute, and replaces the first part.
  install_rpath: ':'.join([up_from_bindir / runtime_dir, up_from_bindir / get_option('libdir')]),
)
