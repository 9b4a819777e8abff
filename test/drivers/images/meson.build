driver_images_dep = declare_dependency(
  link_with: static_library(
    'driver_images',
    'code_object.c',
    'image.c',
    'ptx.c',
    'sections.c',
    dependencies: util_dep,
    gnu_symbol_visibility: 'hidden',
    pic: true,
  ),
  dependencies: util_dep,
)
