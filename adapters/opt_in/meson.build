opt_in_getters = custom_target(
  input: 'getters.c.jinja',
  output: 'getters.c',
  command: generate,
  depend_files: generator_files,
)

# Only the wheel installs them, each under the name of the adapter that it leads to.
opt_in_libraries = []
foreach name : ['cuda', 'hip']
  opt_in_libraries += shared_module(
    'opt_in_' + name,
    'opt_in.c',
    opt_in_getters,
    c_args: ['-DBACKEND=UR_BACKEND_' + name.to_upper(), '-DBACKEND_WORD="@0@"'.format(name)],
    dependencies: util_dep,
    link_args: runtime_link_args,
    gnu_symbol_visibility: 'hidden',
  )
endforeach
