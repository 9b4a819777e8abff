// Sources: code for devices that loops and launches share, and the program's macros and constants
// as a part of it. A source is an item of a call's list.
#ifndef YOKE_SOURCES_H
#define YOKE_SOURCES_H

#include <yoke/common_math.h>
#include <yoke/types.h>

#ifdef __cplusplus
extern "C" {
#endif

// Portable kernel C, and where it starts. The text is read during each call that is given it, and
// stays the program's.
typedef struct yoke_source_t {
    const char *text;
    const char *file;
    int line;
} yoke_source_t;

// YOKE_SOURCE(name, code)
//
// Defines a static yoke_source_t with kernels, helpers and types for devices. If the code does not
// compile as it is written, the program's macros are expanded in it.
#define YOKE_SOURCE(...) YOKE_SOURCE_(YOKE_FIRST_(__VA_ARGS__, ~), , yoke_##__VA_ARGS__)

// YOKE_COMMON(name, code)
//
// Defines a source as YOKE_SOURCE does, and gives its types and helpers to the program too.
#define YOKE_COMMON(...) YOKE_COMMON_(YOKE_FIRST_(__VA_ARGS__, ~), , yoke_##__VA_ARGS__)

// Marks a pointer to a place's memory, in code that the program and devices share.
#define YOKE_GLOBAL YOKE_IF_QUOTED_(YOKE_GLOBAL, )
// Starts a helper function in such code.
#define YOKE_FUNCTION YOKE_IF_QUOTED_(YOKE_FUNCTION, static inline __attribute__((unused)))
// Starts a constant table in such code.
#define YOKE_CONSTANT YOKE_IF_QUOTED_(YOKE_CONSTANT, static const __attribute__((unused)))

// YOKE_MACRO(WIDTH)
// YOKE_MACRO(INDEX(i, j))
//
// An item that defines one of the program's macros for the body and all sources of the call. What
// the program has not defined stays undefined, so that #ifdef agrees on both sides.
#define YOKE_MACRO(macro) YOKE_MACRO_(#macro, YOKE_QUOTE_(YOKE_QUOTED_(, YOKE_SAME_(macro))))

// An item that makes a number a constant of the code, such as an array's size needs. `name` is a
// variable or an enumerator, and the code is compiled again for each value that it takes.
#define YOKE_FIXED(name) YOKE_FIXED_("#define " #name " ", name)

// The line of a source that is a definition, and goes before the others.
#define YOKE_DEFINITION_LINE_ (-1)
// After the code as it is written, a comment has it as the program's preprocessor sees it.
#define YOKE_EXPANSION_MARK_ "\n// Expanded: "

typedef struct yoke_fixed_text_t_ {
    char text[160];
} yoke_fixed_text_t_;

yoke_source_t yoke_fixed_(yoke_fixed_text_t_ *room, yoke_scalar_t scalar, const void *value,
                          const char *start);

#ifdef __cplusplus
extern "C++" template <class Value> struct yoke_fixed_value_ {
    const char *start;
    Value value;
};
#define YOKE_FIXED_(start, value) (yoke_fixed_value_<YOKE_TYPE_OF_(value)>{start, value})
#else
#define YOKE_FIXED_(start, value)                                                                  \
    yoke_fixed_(&(yoke_fixed_text_t_){""}, YOKE_TYPE(YOKE_TYPE_OF_(value)).scalar,                 \
                &(YOKE_TYPE_OF_(value)){value}, start)
#endif

#define YOKE_MACRO_(written, expanded)                                                             \
    (YOKE_LITERAL_(yoke_source_t){                                                                 \
        __builtin_strcmp(written, expanded) != 0 ? "#define " written " " expanded : "", __FILE__, \
        YOKE_DEFINITION_LINE_})

// Pasting keeps the program's macros out of the code.
#define YOKE_SOURCE_(name, nothing, pasted, ...)                                                   \
    static const yoke_source_t name = {                                                            \
        __extension__ #__VA_ARGS__ YOKE_EXPANSION_MARK_ YOKE_QUOTE_(                               \
            YOKE_QUOTED_(, nothing##__VA_ARGS__)) "\n",                                            \
        __FILE__, __LINE__}
// clang-format off
#define YOKE_COMMON_(name, nothing, pasted, ...)                                                   \
    _Pragma("GCC diagnostic push") YOKE_REFUSE_ABS_                                                \
    YOKE_WITHIN_COMMON_(, nothing##__VA_ARGS__)                                                    \
    _Pragma("GCC diagnostic pop")                                                                  \
    YOKE_SOURCE_(name, , ~, nothing##__VA_ARGS__)
// clang-format on
#define YOKE_FIRST_(first, ...) first

// C's abs would cut a real or a long down to an int, and a kernel's does not.
#ifdef __cplusplus
#define YOKE_REFUSE_ABS_
#else
#define YOKE_REFUSE_ABS_ _Pragma("GCC diagnostic error \"-Wabsolute-value\"")
#endif

// As with YOKE_IF_COMMON_, a macro can tell that it is within this one.
#define YOKE_QUOTED_(nothing, ...) nothing##__VA_ARGS__
#define YOKE_IF_QUOTED_(within, elsewhere) YOKE_PICK_(YOKE_QUOTED_(, ~, ~), elsewhere, within, ~)
#define YOKE_PICK_(...) YOKE_PICK_THIRD_(__VA_ARGS__)
#define YOKE_PICK_THIRD_(first, second, third, ...) third
#define YOKE_SAME_(...) __VA_ARGS__
#define YOKE_QUOTE_(...) YOKE_QUOTE_NOW_(__VA_ARGS__)
#define YOKE_QUOTE_NOW_(...) #__VA_ARGS__

#ifdef __cplusplus
}
#endif
#endif
