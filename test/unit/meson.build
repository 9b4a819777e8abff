foreach name : ['disk_cache', 'errors', 'log', 'process', 'range_map', 'settings', 'text']
  test(
    'util_' + name,
    executable('util_' + name, 'util_@0@.c'.format(name), dependencies: [util_dep, cmocka_dep]),
    suite: 'unit',
  )
endforeach
