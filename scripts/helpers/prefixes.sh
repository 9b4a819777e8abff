# shellcheck shell=bash
# The tests' optional dependencies, each a conda-forge prefix. Sourced by common.sh.

# Tests find the prefix NAME through the variable YOKE_TEST_NAME.
declare -A prefix_packages=(
    [ONEAPI]="dpcpp_linux-64=2025.3.2 intel-sycl-rt intel-cmplr-lib-ur intel-opencl-rt"
    [ONEAPI_2025_2]="intel-cmplr-lib-ur=2025.2.0 intel-sycl-rt=2025.2.0"
    [CUDA]="cuda-version=12.9 cuda-nvcc-tools cuda-nvvm-tools cuda-nvvm-impl cuda-cudart-dev
            cuda-nvrtc-dev"
    [LEVEL_ZERO]="level-zero=1.33.1"
    [POCL_7]="pocl-cpu=7.1"
    [ROCM]="hip-runtime-amd=6.3"
)

# Optional: finish_prefix_NAME runs in the new prefix. icpx wants NVIDIA's own layout.
finish_prefix_CUDA() {
    ln -sfn targets/x86_64-linux/include include
    ln -sfn targets/x86_64-linux/lib lib64
}

prefix_folder() {
    echo "${XDG_CACHE_HOME:-$HOME/.cache}/yoke-test/${1,,}"
}

# The stamp holds the package list, so that a changed list or a broken install is done again.
prefix_is_current() {
    [[ $(cat "$(prefix_folder "$1")/.yoke-packages" 2>/dev/null) == "${prefix_packages[$1]}" ]]
}

install_prefix() {
    local name=$1 variable=YOKE_TEST_$1 folder
    folder=$(prefix_folder "$name")
    if [[ -n ${!variable:-} ]]; then
        say "$variable is set: using ${!variable}"
        return
    fi
    if prefix_is_current "$name"; then
        say "$folder is up to date"
        return
    fi
    has_command micromamba >/dev/null || die "micromamba is needed to install $folder"
    say "Installing $folder from conda-forge"
    rm -rf "$folder"
    # shellcheck disable=SC2086 # The list is split into packages.
    micromamba create -y -q -p "$folder" -c conda-forge ${prefix_packages[$name]}
    if declare -F "finish_prefix_$name" >/dev/null; then
        (cd "$folder" && "finish_prefix_$name")
    fi
    echo "${prefix_packages[$name]}" >"$folder/.yoke-packages"
}

# Sets the variable of each installed prefix, unless the caller has.
export_prefixes() {
    local name variable
    for name in "${!prefix_packages[@]}"; do
        variable=YOKE_TEST_$name
        if [[ -z ${!variable:-} ]] && prefix_is_current "$name"; then
            export "$variable=$(prefix_folder "$name")"
        fi
    done
}
