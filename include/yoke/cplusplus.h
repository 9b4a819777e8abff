// What the macros need to work in C++17, which has neither _Generic nor compound literals that last
// for their block. Nothing here is for direct use.
#ifndef YOKE_CPLUSPLUS_H
#define YOKE_CPLUSPLUS_H

#ifdef __cplusplus
#if __cplusplus < 201703L
#error "libyoke's headers need C++17 or later"
#endif

// The program may have included this within extern "C".
extern "C++" {
#include <array>
#include <initializer_list>
#include <tuple>
#include <type_traits>
}

#define YOKE_LITERAL_(type) type
#define YOKE_TYPE_OF_(value) std::decay_t<decltype(value)>
// It lasts to the end of the full expression.
#define YOKE_ARRAY_(type, ...) (std::initializer_list<type>{__VA_ARGS__}.begin())
#else
#define YOKE_LITERAL_(type) (type)
#define YOKE_TYPE_OF_(value) __typeof__((void)0, (value))
#define YOKE_ARRAY_(type, ...) ((const type[]){__VA_ARGS__})
#endif

#endif
