# shellcheck shell=bash
# The tests' optional dependencies, each a folder of its own. Sourced by common.sh.

# Tests find the prefix NAME through the variable YOKE_TEST_NAME.
declare -A prefix_packages=(
    [ONEAPI]="dpcpp_linux-64=2025.3.2 intel-sycl-rt intel-cmplr-lib-ur intel-opencl-rt"
    [ONEAPI_2025_2]="intel-cmplr-lib-ur=2025.2.0 intel-sycl-rt=2025.2.0"
    # Runtimes without a compiler, one for each later layout of the dispatch tables.
    [ONEAPI_2026_0]="intel-sycl-rt==2026.0.0 intel-cmplr-lib-ur==2026.0.0
                     intel-cmplr-lib-rt==2026.0.0 umf==1.1.0 tcmlib==1.6.0"
    [ONEAPI_2026_1_2]="intel-sycl-rt==2026.1.2 intel-cmplr-lib-ur==2026.1.2
                       intel-cmplr-lib-rt==2026.1.2 umf==1.1.0 tcmlib==1.6.0"
    [ONEAPI_2026_2]="intel-sycl-rt==2026.2.1 intel-cmplr-lib-ur==2026.2.1
                     intel-cmplr-lib-rt==2026.2.1 umf==1.2.0 tcmlib==1.6.0
                     intel-opencl-rt==2026.2.1 tbb==2023.2.0"
    [ONEAPI_LIBRARIES]="mkl==2025.3.1 mkl-include==2025.3.1 onemkl-sycl-blas==2025.3.1
                        onemkl-sycl-include==2025.3.1 onednn==2025.3.0 onednn-devel==2025.3.0"
    [CUDA]="cuda-version=12.9 cuda-nvcc-tools cuda-nvvm-tools cuda-nvvm-impl cuda-cudart-dev
            cuda-nvrtc-dev"
    [LEVEL_ZERO]="level-zero=1.33.1"
    [LLVM]="llvm-spirv-19 cuda-nvvm-tools lld rocm-device-libs=6"
    [NVML]="cuda-nvml-dev=12.9"
    [AMD_SMI]="libamd-smi-dev"
    [POCL_7]="pocl-cpu=7.1"
    [ROCM]="hip-runtime-amd=6.3"
    [ROCM_DEVICE_LIBS]="rocm-device-libs=6.4.3"
    # The rigs' drivers (docs/contributing/rigs.md).
    [RIG_INTEL]="libze-intel-gpu1 libze1 libze-dev intel-opencl-icd linux-libc-dev"
    [RIG_ROCM6_0]="hip-runtime-amd=6.0.2 rocm-comgr=6.0.2"
    [RIG_ROCM6]="libamdhip64-6 libamdhip64-dev rocm-device-libs-21 libclang-common-21-dev"
    [RIG_ROCM7]="--target-release=experimental libamdhip64-7 libamdhip64-dev rocm-device-libs-22"
)

# Each names a function fetch_from_SOURCE. The others come from conda-forge.
declare -A prefix_sources=(
    [ONEAPI_2026_0]=pypi
    [ONEAPI_2026_1_2]=pypi
    [ONEAPI_2026_2]=pypi
    [ONEAPI_LIBRARIES]=pypi
    [AMD_SMI]=debian
    [RIG_INTEL]=debian
    [RIG_ROCM6]=debian
    [RIG_ROCM7]=debian
)

# fetch_from_SOURCE FOLDER PACKAGE...
fetch_from_conda() {
    has_command micromamba >/dev/null || die "micromamba is needed to install $1"
    micromamba create -y -q -p "$1" -c conda-forge "${@:2}"
}

# Without what they depend on, which can be a second copy of oneAPI.
fetch_from_pypi() {
    require_packages wheels
    python3 -m venv "$1"
    "$1/bin/pip" install -q --disable-pip-version-check --no-cache-dir --no-deps "${@:2}"
}

# Unpacks packages of sid or experimental, with all that they depend on down to the C library. They
# come from the mirror that the system uses for its own release of Debian.
fetch_from_debian() {
    local apt=$1/apt release mirror suite package
    release=$(source /etc/os-release && echo "${VERSION_CODENAME:-}")
    mirror=$(apt-get indextargets --no-release-info --format '$(REPO_URI)' "Release: $release")
    mkdir -p "$apt"/{lists/partial,archives/partial,empty}
    for suite in sid experimental; do
        echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg]" \
            "${mirror%%$'\n'*} $suite main"
    done >"$apt/sources.list"
    : >"$apt/status"
    cat >"$apt/config" <<-END
		Dir::Etc::sourcelist "$apt/sources.list";
		Dir::Etc::sourceparts "$apt/empty";
		Dir::State "$apt";
		Dir::State::status "$apt/status";
		Dir::Cache "$apt";
		APT::Sandbox::User "$(id -un)";
		#clear APT::Update;
	END
    apt-get -qq -c "$apt/config" update --error-on=any
    apt-get -qq -c "$apt/config" install -y --download-only --no-install-recommends "${@:2}"
    for package in "$apt"/archives/*.deb; do
        dpkg-deb --extract "$package" "$1"
        dpkg-deb --show "$package" >>"$1/versions"
    done
    rm -r "$apt"
}

# Optional: finish_prefix_NAME runs in the new prefix. icpx wants NVIDIA's own layout.
finish_prefix_CUDA() {
    ln -sfn targets/x86_64-linux/include include
    ln -sfn targets/x86_64-linux/lib lib64
}

# Most of a runtime's size is compilers that no test loads, and a wheel has copies in place of links.
trim_runtime() {
    rm -r lib/{clang,icx-lto.so,libsycl-jit.so*,libsycl-preview.so*}
    hardlink --quiet --content lib
}

finish_prefix_ONEAPI_2026_0() { trim_runtime; }
finish_prefix_ONEAPI_2026_1_2() { trim_runtime; }

# The wheel's own ICD files name a folder that does not exist.
finish_prefix_ONEAPI_2026_2() {
    trim_runtime
    rm etc/OpenCL/vendors/*
    echo "$PWD/lib/libintelocl.so" >etc/OpenCL/vendors/intel-cpu.icd
}

# Two sets of headers, without the rest of a kernel that the system's C library does not match.
# The DRM headers include linux/bits.h, which Linux does not export, for macros that nothing uses.
finish_prefix_RIG_INTEL() {
    mkdir -p include/linux
    ln -s ../usr/include/{drm,level_zero} include
    : >include/linux/bits.h
}

# conda-forge's hiprtc 6.0.2 aborts on any program, and its comgr 6.1.0 refuses any. The rest of 6.0.2
# works with the hiprtc of 6.1.0.
finish_prefix_RIG_ROCM6_0() {
    fetch_from_conda "$PWD/6.1" --no-deps hip-runtime-amd=6.1.0
    cp --remove-destination 6.1/lib/libhiprtc.so.6 lib
    rm -r 6.1
}

prefix_folder() {
    echo "${XDG_CACHE_HOME:-$HOME/.cache}/yoke-test/${1,,}"
}

# The stamp holds the package list, so that a changed list or a broken install is done again.
prefix_is_current() {
    [[ $(cat "$(prefix_folder "$1")/.yoke-packages" 2>/dev/null) == "${prefix_packages[$1]}" ]]
}

install_prefix() {
    local name=$1 variable=YOKE_TEST_$1 source=${prefix_sources[$1]:-conda} folder
    folder=$(prefix_folder "$name")
    if [[ -n ${!variable:-} ]]; then
        say "$variable is set: using ${!variable}"
        return
    fi
    if prefix_is_current "$name"; then
        say "$folder is up to date"
        return
    fi
    say "Installing $folder with packages from $source"
    rm -rf "$folder"
    # shellcheck disable=SC2086 # The list is split into packages.
    "fetch_from_$source" "$folder" ${prefix_packages[$name]}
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

# Prints the value of Meson's option `rigs`. A rig's mock is compiled against its packages' headers.
installed_rigs() (
    export_prefixes
    local variable name entries=()
    for variable in "${!YOKE_TEST_RIG_@}"; do
        name=${variable#YOKE_TEST_RIG_}
        if [[ -d ${!variable} ]]; then
            entries+=("${name,,}=${!variable}")
        fi
    done
    IFS=,
    echo "${entries[*]}"
)
