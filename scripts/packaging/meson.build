# What other builds find Yoke through: a parent Meson project, pkg-config and CMake.

# Without the repository's root, whose folders would hide a parent project's own.
public_ur_dep = declare_dependency(
  sources: api_headers,
  include_directories: include_directories('../../include', '..'),
  link_with: loader_library,
  link_args: own_loader_link_args,
)
meson.override_dependency('yoke-ur', public_ur_dep)
meson.override_dependency(
  'yoke',
  declare_dependency(
    link_with: yoke_library,
    dependencies: public_ur_dep,
    variables: {'embed': meson.current_source_dir() / 'embed.py'},
  ),
)
install_data('embed.py', rename: 'yoke-embed', install_dir: runtime_dir, install_mode: 'rwxr-xr-x')

# The files find the prefix from their own place, so that it can be moved. A libdir outside the
# prefix is absolute, and then nothing can be.
up_from_libdir = '..'
foreach part : get_option('libdir').split('/')
  up_from_libdir = up_from_libdir / '..'
endforeach
is_relocatable = not get_option('libdir').startswith('/')

package_facts = {
  'libdir': '${prefix}' / get_option('libdir'),
  'includedir': '${prefix}' / get_option('includedir'),
  'version': meson.project_version(),
}
foreach name : ['yoke.pc', 'yoke-ur.pc']
  configure_file(
    input: name + '.in',
    output: name,
    configuration: package_facts + {
      'prefix': is_relocatable ? '${pcfiledir}' / up_from_libdir : get_option('prefix'),
    },
    install_dir: get_option('libdir') / 'pkgconfig',
  )
endforeach
foreach name : ['yoke-config.cmake', 'yoke-config-version.cmake']
  configure_file(
    input: name + '.in',
    output: name,
    format: 'cmake@',
    configuration: package_facts + {
      'prefix': is_relocatable ? '${here}/..' / up_from_libdir : get_option('prefix'),
    },
    install_dir: get_option('libdir') / 'cmake' / 'yoke',
  )
endforeach

# It is written from the command's own help, so the command must be able to run here.
manual_page = []
if not meson.is_cross_build()
  manual_page += custom_target(
    output: 'yoke.1',
    command: [python, '-B', files('manual_page.py'), yoke_command],
    capture: true,
    install: true,
    install_dir: get_option('mandir') / 'man1',
  )
endif

# libyoke's reference, from its headers' comments.
foreach output, folder : {
  'man3': get_option('mandir'),
  'reference.md': get_option('datadir') / 'doc' / 'yoke',
}
  manual_page += custom_target(
    output: output,
    depfile: output + '.d',
    command: [
      [python, '-B', files('reference.py'), meson.project_source_root() / 'include' / 'yoke'],
      ['--output', '@OUTPUT@', '--depfile', '@DEPFILE@', '--version', meson.project_version()],
    ],
    depend_files: files('header_entries.py', 'manual_page.py'),
    install: true,
    install_dir: folder,
  )
endforeach
