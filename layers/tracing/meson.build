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
  'hide_timing.c',
  'identity.c',
  'kernels.c',
  'log_lines.c',
  'output.c',
  'print.c',
  'timed_queue.c',
  'queue_calls.c',
  'crash_recovery.c',
  'sampling.c',
  'shared_event.c',
  'line_buffer.c',
  'summary.c',
  'thread.c',
  'timeline.c',
  'tracing.c',
  'untimed_property.c',
  'work.c',
  'xpti.c',
  tracing_generated,
  dependencies: util_dep,
  gnu_symbol_visibility: 'hidden',
  pic: true,
)
layer_libraries += tracing_library

crash_recovery_source = files('crash_recovery_main.c')
