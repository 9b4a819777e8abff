common_templates = files(
  'built_ins/atomics.ll',
  'built_ins/conversions.ll',
  'built_ins/geometry.ll',
  'built_ins/groups.ll',
  'built_ins/integers.ll',
  'built_ins/math.ll',
  'built_ins/memory.ll',
  'built_ins/output.ll',
  'built_ins/relations.ll',
  'built_ins/work_items.ll',
)

translator_sources = files(
  'built_ins.c',
  'device_library.c',
  'flatten.c',
  'imports.c',
  'kernels.c',
  'llvm.c',
  'main.c',
  'process.c',
  'read.c',
  'refusals.c',
  'target.c',
  'template.c',
  'type.c',
)
foreach vendor, own : {
  'nvidia': files('built_ins/nvidia.ll', 'built_ins/nvidia_bindless.ll', 'built_ins/nvidia_images.ll'),
  'amd': files('built_ins/amd.ll'),
}
  translator_sources += custom_target(
    input: own + common_templates,
    output: 'templates_for_@0@.c'.format(vendor),
    command: [embed, 'adapters/translator/template.h', 'templates_for_' + vendor, '@OUTPUT@', '@INPUT@'],
  )
endforeach
