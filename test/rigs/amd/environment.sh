# shellcheck shell=bash
# AMD's part of test/rigs/on, which sources it.
require_rig "$model"
require_mock "$build/test/rigs/amd/libhsa-runtime64.so.1"

case $model in
rocm6_0) libraries=$packages/lib ;;
rocm6) libraries=$packages/usr/lib/x86_64-linux-gnu && export LLVM_PATH=$packages/usr/lib/llvm-21 ;;
rocm7) libraries=$packages/usr/lib/x86_64-linux-gnu && export LLVM_PATH=$packages/usr/lib/llvm-22 ;;
esac
libraries=$build/test/rigs/amd:$libraries
export ONEAPI_DEVICE_SELECTOR=${ONEAPI_DEVICE_SELECTOR:-hip:*}
export YOKE_RIG_OMITS=kernels
