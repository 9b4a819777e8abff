# How every test runs in a build with a sanitizer. Only vendors' code may be suppressed.
leaks = 'suppressions="@0@/vendor_leaks.txt"'.format(meson.current_source_dir())
races = 'suppressions="@0@/vendor_races.txt"'.format(meson.current_source_dir())
# Halting puts a report in the output of the test that caused it.
races += ':intercept_tls_get_addr=0:halt_on_error=1'
add_test_setup(
  'sanitized',
  is_default: true,
  timeout_multiplier: 5,
  env: {
    # gcc 12's sanitizers misread some blocks of a loaded library's thread-local data, and crash.
    'LSAN_OPTIONS': leaks + ':intercept_tls_get_addr=0',
    'TSAN_OPTIONS': races,
    # For runs on Intel's OpenCL CPU runtime. It calls memcpy from code that it generates, which no
    # suppression can name.
    'YOKE_TEST_INTEL_TSAN_OPTIONS': races + ':intercept_intrin=0',
    'UBSAN_OPTIONS': 'halt_on_error=1:print_stacktrace=1',
  },
)
