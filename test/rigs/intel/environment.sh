# shellcheck shell=bash
# Intel's part of test/rigs/on, which sources it.
require_rig intel
mock=$build/test/rigs/intel/libmock_xe.so
require_mock "$mock"

# The names of the cards' device nodes, for the mock to list.
export YOKE_RIG_NODES=$build/test/rigs/intel/nodes
mkdir -p "$YOKE_RIG_NODES"
touch "$YOKE_RIG_NODES"/pci-0000:e{0..7}:00.0-render

libraries=$packages/usr/lib/x86_64-linux-gnu
export LD_PRELOAD=$mock${LD_PRELOAD:+:$LD_PRELOAD}
export ZE_ENABLE_ALT_DRIVERS=$libraries/libze_intel_gpu.so.1
export OCL_ICD_VENDORS=${OCL_ICD_VENDORS:-$libraries/intel-opencl/libigdrcl.so}
# With direct submission, the driver appends to a ring that never ends, in place of a call each.
export NEOReadDebugKeys=1 EnableDirectSubmission=0
export ONEAPI_DEVICE_SELECTOR=${ONEAPI_DEVICE_SELECTOR:-level_zero:*}
