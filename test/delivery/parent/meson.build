project('parent', 'c')

executable('saxpy', 'saxpy.c', dependencies: dependency('yoke'))
