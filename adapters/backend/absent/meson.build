# For each optional feature, the sources of a backend that lacks it.
absent = {'thread': files('thread.c')}
by_hand = {'native_objects': files('native_objects.c'), 'partition': files('partition.c')}

foreach header, features : {
  'bindless.h': ['bindless'],
  'dynamic_link.h': ['dynamic_link'],
  'external.h': ['external_memory', 'semaphores'],
  'graph.h': ['graph'],
  'images.h': ['images'],
  'native.h': ['native', 'lending', 'native_code', 'native_objects'],
  'partition.h': ['partition'],
  'peer.h': ['peer'],
  'pinning.h': ['pinning'],
  'queue.h': ['flush', 'queue_state'],
  'sharing.h': ['sharing'],
  'virtual_memory.h': ['virtual_memory'],
}
  foreach feature : features
    stubs = custom_target(
      input: ['..' / header, by_hand.get(feature, [])],
      output: 'no_@0@.c'.format(feature),
      command: [python, files('generate.py'), '@OUTPUT@', feature, '@INPUT@'],
    )
    absent += {feature: [stubs, by_hand.get(feature, [])]}
  endforeach
endforeach
