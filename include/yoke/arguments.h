// The list of a loop or a launch: 1 to 24 items, each evaluated once. An item is one of the macros
// below, a yoke_source_t whose definitions the code uses, or a value. In a loop, a value is a
// variable that is a number or a pointer to numbers, and the body has a constant copy of it.
#ifndef YOKE_ARGUMENTS_H
#define YOKE_ARGUMENTS_H

#include <yoke/blocks.h>
#include <yoke/sources.h>

// A value of any other type that the code knows, such as YOKE_TYPED(const struct mesh *, mesh).
#define YOKE_TYPED(type, name) YOKE_VALUE_(type, #type, #name, name)
// Any item under another name, such as YOKE_NAMED(n, mesh->count).
#define YOKE_NAMED(name, item) yoke_named_(#name, YOKE_ARGUMENT_(item))

// A view or a block, as a pointer `name` and a yoke_shape_t `name_shape`, for yoke_at(name, i, j)
// and yoke_extent(name, dimension). Its elements must be of the type, which may be const.
#define YOKE_VIEW(type, name)                                                                      \
    (YOKE_LITERAL_(yoke_argument_t){YOKE_ROLE_VIEW_, YOKE_TYPE(type).scalar, sizeof(type), #type,  \
                                    #name, YOKE_VIEW_AT_(&(name))})

// Reductions into a variable: a float, a double or an integer of 32 or 64 bits. The body updates a
// partial result of that name, and the variable's own value takes part once.
#define YOKE_SUM(name) YOKE_REDUCTION_(YOKE_ROLE_SUM_, #name, &(name))
#define YOKE_MIN(name) YOKE_REDUCTION_(YOKE_ROLE_MIN_, #name, &(name))
#define YOKE_MAX(name) YOKE_REDUCTION_(YOKE_ROLE_MAX_, #name, &(name))

// Reductions whose result replaces the number that `pointer` points to, in memory that the place
// can touch. The loop does not wait. The body's `name` starts as 0, or as the type's highest or
// lowest value, which is also the result of an empty range.
#define YOKE_SUM_INTO(name, pointer) YOKE_REDUCTION_(YOKE_ROLE_SUM_INTO_, #name, (pointer))
#define YOKE_MIN_INTO(name, pointer) YOKE_REDUCTION_(YOKE_ROLE_MIN_INTO_, #name, (pointer))
#define YOKE_MAX_INTO(name, pointer) YOKE_REDUCTION_(YOKE_ROLE_MAX_INTO_, #name, (pointer))

// For a launch: the bytes of a kernel's YOKE_LOCAL_ARGUMENT.
#define YOKE_LOCAL_BYTES(size)                                                                     \
    (YOKE_LITERAL_(yoke_argument_t){YOKE_ROLE_LOCAL_, YOKE_NOT_SCALAR, (size_t)(size), NULL,       \
                                    "local memory", NULL})

typedef enum yoke_role_t_ {
    YOKE_ROLE_VALUE_,
    YOKE_ROLE_POINTER_,
    YOKE_ROLE_CONST_POINTER_,
    YOKE_ROLE_VIEW_,
    YOKE_ROLE_SOURCE_,
    YOKE_ROLE_LOCAL_,
    YOKE_ROLE_SUM_,
    YOKE_ROLE_MIN_,
    YOKE_ROLE_MAX_,
    YOKE_ROLE_SUM_INTO_,
    YOKE_ROLE_MIN_INTO_,
    YOKE_ROLE_MAX_INTO_,
    YOKE_ROLE_LOCATION_,
    YOKE_ROLE_LOCATION_INTO_,
    YOKE_ROLE_OWN_,
    YOKE_ROLE_OWN_INTO_,
} yoke_role_t_;

// What the macros make of an item.
typedef struct yoke_argument_t {
    yoke_role_t_ role;
    yoke_scalar_t scalar; // Of the value, or of what it points to.
    size_t size;
    const char *type; // As the program spelt it, or null.
    const char *name;
    const void *value;
} yoke_argument_t;

static inline yoke_argument_t yoke_named_(const char *name, yoke_argument_t item) {
    item.name = name;
    return item;
}

#ifndef __cplusplus
// clang-format off
#define YOKE_ARGUMENT_(item)                                                                       \
    _Generic((item),                                                                               \
        yoke_argument_t: (item),                                                                   \
        default: YOKE_VALUE_(__typeof__((void)0, (item)), NULL, #item, item))
#define YOKE_VIEW_AT_(address)                                                                     \
    _Generic((address),                                                                            \
        yoke_view_t *: (address), const yoke_view_t *: (address),                                  \
        yoke_block_t *: (address), const yoke_block_t *: (address))
#define YOKE_ROLE_OF_(sample)                                                                      \
    _Generic((sample),                                                                             \
        yoke_source_t: YOKE_ROLE_SOURCE_,                                                          \
        default: __builtin_classify_type(sample) != __builtin_classify_type("") ? YOKE_ROLE_VALUE_ \
            : YOKE_SCALAR_AT_(const, sample) != YOKE_NOT_SCALAR ? YOKE_ROLE_CONST_POINTER_         \
            : YOKE_ROLE_POINTER_)
// clang-format on

// At most one of the four is a scalar.
#define YOKE_SCALAR_OF_(pointer)                                                                   \
    (yoke_scalar_t)(YOKE_SCALAR_AT_(, pointer) + YOKE_SCALAR_AT_(const, pointer) +                 \
                    YOKE_SCALAR_AT_(, *(pointer)) + YOKE_SCALAR_AT_(const, *(pointer)))
// NOLINTBEGIN(bugprone-macro-parentheses)
// An array of one is initialised alike from a number and from a struct.
#define YOKE_VALUE_(type, spelling, name, value)                                                   \
    ((yoke_argument_t){YOKE_ROLE_OF_(*(type *)0), YOKE_SCALAR_OF_((type *)0), sizeof(type),        \
                       spelling, name, (type[1]){value}})
// NOLINTEND(bugprone-macro-parentheses)
#define YOKE_DECLARE_LIST_(...)                                                                    \
    const yoke_argument_t yoke_list_[] = {YOKE_ARGUMENTS_(__VA_ARGS__) YOKE_NDEBUG_}
#else
extern "C++" {
// An item with its own copy of the value, which a temporary would not outlast.
template <class Value> struct yoke_held_ {
    yoke_argument_t argument;
    Value value;

    operator yoke_argument_t() const {
        yoke_argument_t complete = argument;
        complete.value = &value;
        return complete;
    }
};

template <class Value>
yoke_held_<Value> yoke_hold_(const char *type, const char *name, const Value &value) {
    static_assert(std::is_trivially_copyable_v<Value>, "an item is copied to the device as bytes");
    using Target = std::remove_pointer_t<Value>;
    constexpr yoke_scalar_t scalar = yoke_scalar_of_<std::remove_const_t<Target>>();
    constexpr yoke_role_t_ role = std::is_same_v<Value, yoke_source_t> ? YOKE_ROLE_SOURCE_
                                  : !std::is_pointer_v<Value>          ? YOKE_ROLE_VALUE_
                                  : std::is_const_v<Target> && scalar != YOKE_NOT_SCALAR
                                      ? YOKE_ROLE_CONST_POINTER_
                                      : YOKE_ROLE_POINTER_;
    return {{role, scalar, sizeof(Value), type, name, nullptr}, value};
}

template <class Value> yoke_held_<Value> yoke_item_(const char *name, Value value) {
    return yoke_hold_<Value>(nullptr, name, value);
}

template <class Value> yoke_held_<Value> yoke_item_(const char *, yoke_held_<Value> item) {
    return item;
}

inline yoke_argument_t yoke_item_(const char *, yoke_argument_t item) {
    return item;
}

// The text of YOKE_FIXED is made once the item is in its last place.
template <class Value> struct yoke_held_<yoke_fixed_value_<Value>> {
    yoke_argument_t argument;
    yoke_fixed_value_<Value> fixed;
    mutable yoke_fixed_text_t_ room = {};
    mutable yoke_source_t source = {};

    operator yoke_argument_t() const {
        source = yoke_fixed_(&room, yoke_scalar_of_<Value>(), &fixed.value, fixed.start);
        return {YOKE_ROLE_SOURCE_, YOKE_NOT_SCALAR, sizeof source, nullptr, "", &source};
    }
};

template <class Value> yoke_held_<Value> yoke_named_(const char *name, yoke_held_<Value> item) {
    item.argument.name = name;
    return item;
}

template <class... Items>
std::array<yoke_argument_t, sizeof...(Items)> yoke_list_of_(const std::tuple<Items...> &items) {
    return std::apply(
        [](const Items &...each) {
            return std::array<yoke_argument_t, sizeof...(Items)>{{each...}};
        },
        items);
}

inline const yoke_view_t *yoke_view_at_(const yoke_view_t *view) {
    return view;
}

inline const yoke_view_t *yoke_view_at_(const yoke_block_t *block) {
    return &block->view;
}
}

#define YOKE_ARGUMENT_(item) yoke_item_(#item, item)
#define YOKE_VIEW_AT_(address) yoke_view_at_(address)
#define YOKE_VALUE_(type, spelling, name, value)                                                   \
    yoke_hold_<std::decay_t<type>>(spelling, name, value)
#define YOKE_DECLARE_LIST_(...)                                                                    \
    const auto yoke_items_ = std::make_tuple(YOKE_ARGUMENTS_(__VA_ARGS__) YOKE_NDEBUG_);           \
    const auto yoke_list_ = yoke_list_of_(yoke_items_)
#endif

// The program's NDEBUG turns off the asserts of its kernels too.
#ifdef NDEBUG
#define YOKE_NDEBUG_                                                                               \
    , YOKE_ARGUMENT_((YOKE_LITERAL_(yoke_source_t){"#define NDEBUG", "", YOKE_DEFINITION_LINE_}))
#else
#define YOKE_NDEBUG_
#endif
#define YOKE_REDUCTION_(role, name, address)                                                       \
    (YOKE_LITERAL_(yoke_argument_t){role, YOKE_SCALAR_AT_(, address), sizeof *(address), NULL,     \
                                    name, address})

#define YOKE_ARGUMENTS_(...) YOKE_EACH_(YOKE_COUNT_(__VA_ARGS__))(__VA_ARGS__)
#define YOKE_EACH_(count) YOKE_EACH_OF_(count)
#define YOKE_EACH_OF_(count) YOKE_EACH_##count##_
#define YOKE_COUNT_(...)                                                                           \
    YOKE_COUNT_AT_(__VA_ARGS__, 24, 23, 22, 21, 20, 19, 18, 17, 16, 15, 14, 13, 12, 11, 10, 9, 8,  \
                   7, 6, 5, 4, 3, 2, 1, ~)
#define YOKE_COUNT_AT_(_1, _2, _3, _4, _5, _6, _7, _8, _9, _10, _11, _12, _13, _14, _15, _16, _17, \
                       _18, _19, _20, _21, _22, _23, _24, count, ...)                              \
    count

#define YOKE_EACH_1_(item) YOKE_ARGUMENT_(item)
#define YOKE_EACH_2_(item, ...) YOKE_ARGUMENT_(item), YOKE_EACH_1_(__VA_ARGS__)
#define YOKE_EACH_3_(item, ...) YOKE_ARGUMENT_(item), YOKE_EACH_2_(__VA_ARGS__)
#define YOKE_EACH_4_(item, ...) YOKE_ARGUMENT_(item), YOKE_EACH_3_(__VA_ARGS__)
#define YOKE_EACH_5_(item, ...) YOKE_ARGUMENT_(item), YOKE_EACH_4_(__VA_ARGS__)
#define YOKE_EACH_6_(item, ...) YOKE_ARGUMENT_(item), YOKE_EACH_5_(__VA_ARGS__)
#define YOKE_EACH_7_(item, ...) YOKE_ARGUMENT_(item), YOKE_EACH_6_(__VA_ARGS__)
#define YOKE_EACH_8_(item, ...) YOKE_ARGUMENT_(item), YOKE_EACH_7_(__VA_ARGS__)
#define YOKE_EACH_9_(item, ...) YOKE_ARGUMENT_(item), YOKE_EACH_8_(__VA_ARGS__)
#define YOKE_EACH_10_(item, ...) YOKE_ARGUMENT_(item), YOKE_EACH_9_(__VA_ARGS__)
#define YOKE_EACH_11_(item, ...) YOKE_ARGUMENT_(item), YOKE_EACH_10_(__VA_ARGS__)
#define YOKE_EACH_12_(item, ...) YOKE_ARGUMENT_(item), YOKE_EACH_11_(__VA_ARGS__)
#define YOKE_EACH_13_(item, ...) YOKE_ARGUMENT_(item), YOKE_EACH_12_(__VA_ARGS__)
#define YOKE_EACH_14_(item, ...) YOKE_ARGUMENT_(item), YOKE_EACH_13_(__VA_ARGS__)
#define YOKE_EACH_15_(item, ...) YOKE_ARGUMENT_(item), YOKE_EACH_14_(__VA_ARGS__)
#define YOKE_EACH_16_(item, ...) YOKE_ARGUMENT_(item), YOKE_EACH_15_(__VA_ARGS__)
#define YOKE_EACH_17_(item, ...) YOKE_ARGUMENT_(item), YOKE_EACH_16_(__VA_ARGS__)
#define YOKE_EACH_18_(item, ...) YOKE_ARGUMENT_(item), YOKE_EACH_17_(__VA_ARGS__)
#define YOKE_EACH_19_(item, ...) YOKE_ARGUMENT_(item), YOKE_EACH_18_(__VA_ARGS__)
#define YOKE_EACH_20_(item, ...) YOKE_ARGUMENT_(item), YOKE_EACH_19_(__VA_ARGS__)
#define YOKE_EACH_21_(item, ...) YOKE_ARGUMENT_(item), YOKE_EACH_20_(__VA_ARGS__)
#define YOKE_EACH_22_(item, ...) YOKE_ARGUMENT_(item), YOKE_EACH_21_(__VA_ARGS__)
#define YOKE_EACH_23_(item, ...) YOKE_ARGUMENT_(item), YOKE_EACH_22_(__VA_ARGS__)
#define YOKE_EACH_24_(item, ...) YOKE_ARGUMENT_(item), YOKE_EACH_23_(__VA_ARGS__)

#endif
