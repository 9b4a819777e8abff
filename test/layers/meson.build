subdir('validation')
