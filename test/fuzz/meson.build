# Each target and the parsers that it needs beyond util.
fuzz_targets = {
  'settings': [],
  'program': files(
    '../../adapters/core/code/metadata.c',
    '../../adapters/core/code/source.c',
    '../../adapters/core/code/source_inputs.c',
    '../../adapters/opencl/source_log.c',
    '../../adapters/prelude/includes.c',
    '../../adapters/prelude/rewrite.c',
    '../../spaces/body.c',
    '../../spaces/names.c',
    '../../spaces/parameters.c',
    '../../spaces/scalar.c',
  ),
  'gpu_images': files(
    '../../adapters/cuda/binary.c',
    '../../adapters/cuda/parameters.c',
    '../../adapters/cuda/ptx.c',
    '../../adapters/cuda/root_barrier.c',
    '../../adapters/hip/binary.c',
    '../../adapters/hip/metadata.c',
    '../../adapters/hip/msgpack.c',
  ),
  'other_images': files(
    '../../adapters/host/executor/cpu_info.c',
    '../../adapters/host/executor/binary.c',
    '../../adapters/opencl/driver.c',
    '../../adapters/opencl/binary.c',
  ),
  'cache': [],
  'sycl_images': hook_sources,
}

fuzz_seeds = custom_target(
  'fuzz_seeds',
  input: 'seeds.py',
  output: 'seeds',
  command: [python, '@INPUT@', '@OUTPUT@'],
  build_by_default: true,
)

foreach name, parsers : fuzz_targets
  target_dep = declare_dependency(
    link_whole: static_library('fuzz_' + name, name + '.c', parsers, dependencies: [util_dep, opencl_dep]),
    dependencies: [util_dep, opencl_dep],
  )
  # scripts/fuzz builds these, with clang.
  executable(
    'fuzz_' + name,
    dependencies: target_dep,
    link_args: '-fsanitize=fuzzer',
    build_by_default: false,
  )
  findings = meson.current_source_dir() / 'findings' / name
  test(
    'replay_' + name,
    executable('replay_' + name, 'replay.c', dependencies: target_dep),
    args: [fuzz_seeds.full_path() / name, fs.is_dir(findings) ? findings : []],
    depends: fuzz_seeds,
    suite: 'fuzz',
  )
endforeach
