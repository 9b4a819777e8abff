batching_library = static_library(
  'batching',
  'alarm.c',
  'loop_finder.c',
  'policy.c',
  'trials.c',
  dependencies: util_dep,
  c_args: launch_path_args,
  gnu_symbol_visibility: 'hidden',
)
