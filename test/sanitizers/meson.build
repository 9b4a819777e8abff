# How every test runs in a build with a sanitizer. Only vendors' code may be suppressed.
suppressions = 'suppressions="@0@/vendor_@1@.txt"'
add_test_setup(
  'sanitized',
  is_default: true,
  timeout_multiplier: 5,
  env: {
    # gcc 12's leak checker misreads some blocks of a loaded library's thread-local data, and crashes.
    'LSAN_OPTIONS': suppressions.format(meson.current_source_dir(), 'leaks') + ':intercept_tls_get_addr=0',
    'TSAN_OPTIONS': suppressions.format(meson.current_source_dir(), 'races'),
    'UBSAN_OPTIONS': 'halt_on_error=1:print_stacktrace=1',
  },
)
