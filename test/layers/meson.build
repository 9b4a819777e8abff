subdir('validation')
subdir('tracing')
