# meson-python names the interpreter that has the build's requirements.
python = find_program(get_option('wheel') ? 'python' : 'python3')

api_description = files(
  'api/common.yaml',
  'api/loader.yaml',
  'api/adapter.yaml',
  'api/platform.yaml',
  'api/device.yaml',
  'api/context.yaml',
  'api/event.yaml',
  'api/program.yaml',
  'api/kernel.yaml',
  'api/queue.yaml',
  'api/sampler.yaml',
  'api/memory.yaml',
  'api/virtual_memory.yaml',
  'api/usm.yaml',
  'api/enqueue.yaml',
  'api/enqueue_memory.yaml',
  'api/bindless_images.yaml',
  'api/command_buffer.yaml',
  'api/memory_export.yaml',
  'api/peer.yaml',
  'api/graph.yaml',
  'api/ipc.yaml',
)
api_description += files(
  run_command('sh', '-c', 'cd "$0" && ls api/releases/*.yaml', meson.current_source_dir(), check: true).stdout().split(),
)

# The command of any custom_target with a template as input for each output, and generator_files as
# its depend_files.
generate = [
  python,
  '-B',
  files('generator/generate.py'),
  '--description',
  api_description,
  '--template',
  '@INPUT@',
  '--output',
  '@OUTPUT@',
]
generator_files = files(
  'generator/checks.py',
  'generator/core_calls.py',
  'generator/description.py',
  'generator/fingerprints.py',
  'generator/model.py',
  'generator/printing.py',
  'generator/validation.py',
)
template_dir = meson.current_source_dir() / 'generator' / 'templates'

public_include_dir = get_option('includedir') / 'yoke'
api_headers = custom_target(
  'api_headers',
  input: [
    template_dir / 'ur_api.h.jinja',
    template_dir / 'ur_ddi.h.jinja',
    template_dir / 'ur_print.h.jinja',
  ],
  output: ['ur_api.h', 'ur_ddi.h', 'ur_print.h'],
  command: generate,
  depend_files: generator_files,
  install: true,
  install_dir: public_include_dir,
)
install_subdir(meson.project_source_root() / 'include' / 'yoke', install_dir: public_include_dir)

internal_headers = custom_target(
  'internal_headers',
  input: [
    template_dir / 'ur_checks.h.jinja',
    template_dir / 'ur_handle_types.h.jinja',
    template_dir / 'ur_names.h.jinja',
    template_dir / 'ur_queries.h.jinja',
    template_dir / 'ur_superset.h.jinja',
  ],
  output: ['ur_checks.h', 'ur_handle_types.h', 'ur_names.h', 'ur_queries.h', 'ur_superset.h'],
  build_by_default: true,
  command: generate,
  depend_files: generator_files,
)

api_dep = declare_dependency(
  sources: [api_headers, internal_headers],
  include_directories: [root_include, include_directories('.')],
)

# The entry points and getters of every adapter, which call the functions of adapters/core.
adapter_entry_sources = custom_target(
  'adapter_entry',
  input: [template_dir / 'ur_core.h.jinja', template_dir / 'ur_adapter_entry.c.jinja'],
  output: ['ur_core.h', 'ur_adapter_entry.c'],
  command: [generate, '--unsupported', files('../adapters/core/api/unsupported.txt')],
  depend_files: generator_files,
)
adapter_entry_header = adapter_entry_sources[0]
adapter_exports_template = files('adapter_exports.map.in')
