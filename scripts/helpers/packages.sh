# shellcheck shell=bash
# The system packages that the scripts need. Sourced by common.sh.

# list_packages GROUP calls `want DEBIAN_PACKAGE PROBE...`. The probe succeeds when the package, or
# another distribution's equivalent, is there.
list_packages() {
    case $1 in
    build)
        want gcc has_command "${CC:-cc}"
        want libc6-dev has_header stdio.h
        want meson has_command meson
        want ninja-build has_command ninja
        want pkg-config has_command pkg-config
        want python3-yaml find_python
        want python3-jinja2 find_python
        want opencl-headers has_header CL/cl.h
        want ocl-icd-opencl-dev pkg-config --exists OpenCL
        ;;
    test)
        want libcmocka-dev pkg-config --exists cmocka
        want g++ has_command c++
        want binutils has_command readelf
        want clang has_command clang
        want libze-dev has_header level_zero/ze_api.h
        want libvulkan-dev has_header vulkan/vulkan.h
        want pocl-opencl-icd compgen -G '/etc/OpenCL/vendors/*pocl*'
        want cmake has_command cmake
        want make has_command make
        want libopenmpi-dev pkg-config --exists ompi-c
        want openmpi-bin has_command mpirun
        want mandoc has_command mandoc
        want gdb has_command gdb
        ;;
    test-after-clang)
        local version
        version=$(clang -dumpversion | cut -d. -f1)
        want "llvm-spirv-$version" has_command llvm-spirv "llvm-spirv-$version"
        ;;
    package)
        want dpkg-dev has_command dpkg-shlibdeps
        ;;
    wheels)
        want python3-venv python3 -c 'import ensurepip'
        ;;
    abi)
        want abigail-tools has_command abidiff
        want binutils has_command nm
        ;;
    delivery)
        want git has_command git
        want xz-utils has_command xz
        want gcc-aarch64-linux-gnu has_command aarch64-linux-gnu-gcc
        want libc6-dev-arm64-cross test -e /usr/aarch64-linux-gnu/include/stdio.h
        want qemu-user has_command qemu-aarch64
        ;;
    coverage)
        want gcovr has_command gcovr
        ;;
    fuzz)
        want "libclang-rt-$(clang -dumpversion | cut -d. -f1)-dev" \
            compgen -G "$(clang -print-runtime-dir)/libclang_rt.fuzzer*"
        ;;
    lint)
        want git has_command git
        want clang-format has_command clang-format
        want clang-tidy has_command clang-tidy
        want python3-venv python3 -c 'import ensurepip'
        ;;
    esac
}

# Succeeds when any of the commands exists.
has_command() {
    local name
    for name; do
        command -v "${name%% *}" && return
    done
}

has_header() {
    ${CC:-cc} -E -include "$1" -x c /dev/null
}

# Prints a Python that can run the generator. The first on PATH is often not the system's.
find_python() {
    local python
    for python in "$(command -v python3)" /usr/bin/python3; do
        "$python" -c 'import jinja2, yaml' 2>/dev/null && echo "$python" && return
    done
}

install_with_apt() {
    local as_root=()
    if ((EUID != 0)); then
        as_root=(sudo)
    fi
    has_command apt-get >/dev/null && has_command "${as_root[0]:-env}" >/dev/null || return
    say "Installing with apt-get: $*"
    local apt=("${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -q)
    # One unreachable source fails the update, and the packages may well come from another.
    "${apt[@]}" update || true
    "${apt[@]}" -o DPkg::Lock::Timeout=120 install -y --no-install-recommends "$@"
}

want() {
    "${@:2}" &>/dev/null || missing_packages+=("$1")
}

# Installs what the groups lack, or else names it and exits. Uses the network only to install.
require_packages() {
    local group missing_packages=()
    for group; do
        list_packages "$group"
    done
    if ((${#missing_packages[@]} > 0)) && ! install_with_apt "${missing_packages[@]}"; then
        die "install these packages (the names are Debian's) and run again: ${missing_packages[*]}"
    fi
}

require_test_packages() {
    require_packages build test
    require_packages test-after-clang
}
