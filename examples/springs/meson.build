project('springs', 'c')

yoke = dependency('yoke')
embed = generator(
  find_program(yoke.get_variable('embed')),
  output: '@PLAINNAME@.h',
  depfile: '@PLAINNAME@.d',
  arguments: ['@INPUT@', '@OUTPUT@', '--depfile', '@DEPFILE@', '@EXTRA_ARGS@'],
)
executable('springs', 'springs.c', embed.process('chain.kernels'), dependencies: yoke)
