// What the programs of this folder share. Each checks one subject of the kernel language on the
// default device. Arguments choose sections by name, and --list prints the names.
#ifndef YOKE_CLIENTS_LANGUAGE_H
#define YOKE_CLIENTS_LANGUAGE_H

#include "../checks.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <limits>
#include <map>
#include <stdexcept>

using sycl::half;

// Holds every value of every scalar type exactly.
using real = long double;

template <class T> constexpr bool is_floating = !std::is_integral_v<T>;

template <class T> std::string type_name(int width = 1) {
    std::string name = is_floating<T> ? "float" : std::is_signed_v<T> ? "int" : "uint";
    name = std::is_same_v<T, bool> ? "bool" : name + std::to_string(8 * sizeof(T));
    return width == 1 ? name : name + "x" + std::to_string(width);
}

inline std::string show(real value) {
    char text[48];
    std::snprintf(text, sizeof text, value == std::trunc(value) ? "%.20Lg" : "%.17Lg", value);
    return text;
}

// A check is every comparison under one title.
struct tally {
    size_t compared = 0, wrong = 0;
    std::string examples;
};
inline std::map<std::string, tally> open_checks;
inline size_t check_count = 0, failed_count = 0, compared_count = 0;
inline bool is_intels_cpu = false;

[[gnu::noinline]] inline void record(const std::string &title, bool is_right, real got, real wanted,
                                     std::initializer_list<real> inputs) {
    tally &check = open_checks[title];
    check.compared++;
    if (is_right || check.wrong++ >= 3) {
        return;
    }
    std::string list;
    for (real input : inputs) {
        list += (list.empty() ? "" : ", ") + show(input);
    }
    check.examples += "; (" + list + ") got " + show(got) + ", wanted " + show(wanted);
}

template <class Got, class Wanted, class... Inputs>
void expect(const std::string &title, Got got, Wanted wanted, Inputs... inputs) {
    record(title, real(got) == real(wanted), real(got), real(wanted), {real(inputs)...});
}

// Prints a line for each open check that failed, and gives their number.
inline size_t close_checks() {
    size_t failed = 0;
    for (const auto &[title, check] : open_checks) {
        compared_count += check.compared;
        if (check.wrong != 0 && !is_excused()) {
            std::printf("WRONG: %s: %zu of %zu%s\n", title.c_str(), check.wrong, check.compared,
                        check.examples.c_str());
            failed++;
        }
    }
    check_count += open_checks.size();
    failed_count += failed;
    open_checks.clear();
    return failed;
}

// An entry of a check_list. An exception ends only the part that threw it.
template <void (*...Parts)(sycl::queue &)> void section(sycl::queue &queue) {
    size_t failed = 0, number = 0;
    for (auto part : {Parts...}) {
        number++;
        try {
            part(queue);
        } catch (const std::exception &error) {
            std::string text = error.what();
            std::replace(text.begin(), text.end(), '\n', ' ');
            // No rig excuses this.
            std::printf("EXCEPTION in part %zu: %s\n", number, text.c_str());
            failed++;
        }
        failed += close_checks();
    }
    if (failed != 0) {
        throw std::runtime_error(std::to_string(failed) + " checks");
    }
}

inline int run_sections(int argc, char **argv, const check_list &sections) try {
    const std::vector<std::string> names(argv + 1, argv + argc);
    check_list chosen;
    for (const auto &entry : sections) {
        if (names == std::vector<std::string>{"--list"}) {
            std::puts(entry.first);
        } else if (names.empty() || std::count(names.begin(), names.end(), entry.first) != 0) {
            chosen.push_back(entry);
        }
    }
    if (chosen.empty()) {
        return names[0] == "--list" ? 0 : (std::puts("FAILED: no such section"), 1);
    }
    auto rethrow = [](const sycl::exception_list &errors) {
        for (const auto &error : errors) {
            std::rethrow_exception(error);
        }
    };
    sycl::queue queue(rethrow, sycl::property::queue::in_order());
    const sycl::device device = queue.get_device();
    const auto platform = device.get_platform().get_info<sycl::info::platform::name>();
    is_intels_cpu = device.is_cpu() && platform.find("Intel") != std::string::npos;
    std::printf("device: %s\n", device.get_info<sycl::info::device::name>().c_str());
    int status = run_checks(chosen, {queue});
    std::printf("total: %zu checks of %zu values, %zu failed\n", check_count, compared_count,
                failed_count);
    return status;
} catch (const std::exception &error) {
    std::printf("FAILED: %s\n", error.what());
    return 1;
}

// Shared USM. It starts as bytes of 0x5a, so that a missing store shows.
template <class T> class shared {
  public:
    shared(sycl::queue &queue, size_t count)
        : queue(queue), values(sycl::malloc_shared<T>(count, queue)) {
        if (values == nullptr) {
            throw std::runtime_error("no shared USM");
        }
        std::memset(static_cast<void *>(values), 0x5a, count * sizeof(T));
    }
    shared(const shared &) = delete;
    ~shared() {
        try {
            sycl::free(values, queue);
        } catch (const sycl::exception &) {
            // The device is lost, which the wait has reported.
        }
    }
    T *get() const {
        return values;
    }
    T &operator[](size_t index) const {
        return values[index];
    }

  private:
    sycl::queue &queue;
    T *values;
};

// Seeded bits, the same on every machine.
inline uint64_t scramble(uint64_t seed) {
    for (int round = 0; round < 3; round++) {
        seed = (seed + 0x632be59bd9b4e019) * 0xd1342543de82ef95;
        seed ^= seed >> 31;
    }
    return seed;
}

// In [-1, 1).
inline real seeded(uint64_t seed) {
    return std::ldexp(real(int64_t(scramble(seed))), -63);
}

// A scalar or a vector, for expressions that are written once for both.
template <class T, int N> using pack = std::conditional_t<N == 1, T, sycl::vec<T, N>>;

template <int N, class T> pack<T, N> load(const T *from) {
    if constexpr (N == 1) {
        return *from;
    } else {
        pack<T, N> value;
        for (int lane = 0; lane < N; lane++) {
            value[lane] = from[lane];
        }
        return value;
    }
}

template <int N, class T, class Value> void store(T *to, const Value &value) {
    if constexpr (N == 1) {
        *to = T(value);
    } else {
        for (int lane = 0; lane < N; lane++) {
            to[lane] = T(value[lane]);
        }
    }
}

struct float_format {
    int digits, min_exponent, max_exponent; // As numeric_limits has them.

    real ulp(real value) const {
        int exponent = value == 0 ? min_exponent : std::ilogb(value) + 1;
        return std::ldexp(real(1), std::clamp(exponent, min_exponent, max_exponent) - digits);
    }
    real overflow() const {
        return std::ldexp(real(1), max_exponent);
    }
    real largest() const {
        return overflow() - ulp(overflow());
    }
    real smallest_normal() const {
        return std::ldexp(real(1), min_exponent - 1);
    }
    real round(real value, real (*to_integer)(real) = nearbyintl) const {
        if (!std::isfinite(value)) {
            return value;
        }
        real rounded = to_integer(value / ulp(value)) * ulp(value);
        if (std::fabs(rounded) <= largest()) {
            return rounded;
        }
        bool rounds_inward = to_integer(std::copysign(0.75L, value)) == 0;
        return std::copysign(rounds_inward ? largest() : HUGE_VALL, value);
    }
};

template <class T>
constexpr float_format format_of = sizeof(T) == 2   ? float_format{11, -13, 16}
                                   : sizeof(T) == 4 ? float_format{24, -125, 128}
                                                    : float_format{53, -1021, 1024};

// Tells the zeros apart, and takes any NaN for any other.
inline bool is_same_value(real a, real b) {
    return std::isnan(a) ? std::isnan(b) : a == b && std::signbit(a) == std::signbit(b);
}

// The value must be one that the type has.
template <class T> T from_real(real value) {
    return T(std::conditional_t<std::is_same_v<T, half>, float, T>(value));
}

inline std::vector<real> special_values(float_format format) {
    std::vector<real> values = {NAN};
    const real whole = std::ldexp(real(1), format.digits - 1), normal = format.smallest_normal();
    for (real value : std::initializer_list<real>{
             0, format.ulp(0), normal * 0.75L, normal, 0.25, 0.5 - format.ulp(0.25), 0.5, 1, 1.5, 2,
             2.5, 3, 100.5, whole - 0.5, whole + 1, format.largest(), HUGE_VALL}) {
        values.insert(values.end(), {value, -value});
    }
    return values;
}

#endif
