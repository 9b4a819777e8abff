tracing_generated = custom_target(
  'tracing_generated',
  input: [template_dir / 'ur_print_tables.c.jinja', template_dir / 'ur_tracing_calls.c.jinja'],
  output: ['ur_print_tables.c', 'ur_tracing_calls.c'],
  command: generate,
  depend_files: generator_files,
)

tracing_library = static_library(
  'yoke_tracing',
  'allocations.c',
  'call.c',
  'call_list.c',
  'disguise.c',
  'handle_map.c',
  'identity.c',
  'kernels.c',
  'log_lines.c',
  'output.c',
  'print.c',
  'queue.c',
  'queues.c',
  'quick_clock.c',
  'rescue.c',
  'shared_event.c',
  'stage.c',
  'summary.c',
  'thread.c',
  'timeline.c',
  'tracing.c',
  'work.c',
  'xpti.c',
  tracing_generated,
  dependencies: util_dep,
  gnu_symbol_visibility: 'hidden',
  pic: true,
)
layer_libraries += tracing_library

trace_rescuer_source = files('rescuer.c')
