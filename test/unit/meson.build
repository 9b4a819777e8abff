foreach name : [
  'array',
  'kernel_cache',
  'errors',
  'hash_table',
  'log',
  'process',
  'range_map',
  'settings',
  'text',
  'time_order',
]
  test(
    'util_' + name,
    executable('util_' + name, 'util_@0@.c'.format(name), dependencies: [util_dep, cmocka_dep]),
    suite: 'unit',
  )
endforeach

test(
  'util_invariant',
  executable(
    'util_invariant',
    'util_invariant.c',
    c_args: '-DHAS_INVARIANTS=@0@'.format(get_option('invariants').to_int()),
    dependencies: [util_dep, cmocka_dep],
  ),
  suite: 'unit',
)

# Files of other folders that stand on the utilities alone.
foreach name, sources : {
  'bench_results': files('../../tools/bench/rounds.c', '../../tools/bench/table.c'),
  'crowding': files('../../adapters/stream/crowding.c'),
  'hook': hook_sources,
  'opencl_source_log': files('../../adapters/opencl/source_log.c'),
  'source_inputs': files('../../adapters/core/code/source_inputs.c'),
  'span_set': files('../../adapters/core/storage/span_set.c'),
}
  test(
    name,
    executable(name, name + '.c', sources, dependencies: [util_dep, cmocka_dep]),
    suite: 'unit',
  )
endforeach
