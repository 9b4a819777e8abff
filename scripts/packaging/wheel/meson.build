# meson-python would move the libraries to a folder of its own, and turn each RPATH into a RUNPATH.
# So it is given an ordinary installation as data, which pip unpacks into the environment's prefix.
custom_target(
  'wheel',
  output: ['yoke', 'include', 'lib'],
  command: [
    python,
    '-B',
    files('stage.py'),
    find_program('meson'),
    meson.project_build_root(),
    get_option('prefix'),
    '@OUTDIR@',
    opt_in_libraries,
  ],
  depends: [adapter_libraries, conformance_program, manual_page, preload_library, yoke_command],
  build_always_stale: true,
  # So that the installation that it runs does not miss these outputs.
  build_by_default: false,
  install: true,
  install_dir: [get_option('bindir'), get_option('datadir'), get_option('datadir')],
  install_tag: 'wheel',
)

import('python').find_installation().install_sources(
  '_yoke_hook.pth',
  '_yoke_hook.py',
  pure: true,
  install_tag: 'wheel',
)
