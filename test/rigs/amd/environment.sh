# shellcheck shell=bash
# AMD's part of test/rigs/on, which sources it.
require_rig "$model"
libraries=$build/test/rigs/amd
mock=$libraries/libhsa-runtime64.so.1
require_mock "$mock"

case $model in
rocm6_0)
    # This runtime looks beside itself first, where the real HSA is.
    export ROCM_PATH=$packages LD_PRELOAD=$mock${LD_PRELOAD:+:$LD_PRELOAD}
    ;;
*)
    libraries+=:$packages/usr/lib/x86_64-linux-gnu
    # Debian's compiler library finds its headers through this.
    LLVM_PATH=$(echo "$packages"/usr/lib/llvm-*)
    export LLVM_PATH ROCM_PATH=$packages/usr
    ;;
esac
export ONEAPI_DEVICE_SELECTOR=${ONEAPI_DEVICE_SELECTOR:-hip:*}
