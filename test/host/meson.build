host_backend_test = executable(
  'host_backend_test',
  'backend_test.c',
  dependencies: [host_backend_dep, cmocka_dep],
)
foreach threads : ['1', '2', '5']
  test(
    'host-backend-' + threads,
    host_backend_test,
    env: {'YOKE_HOST_THREADS': threads},
    suite: 'host',
    timeout: 120,
  )
endforeach
