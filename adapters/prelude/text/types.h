// What <stddef.h>, <stdint.h>, <limits.h>, <float.h> and <math.h> give, for targets without them.

// Macros over typedefs, because some vendors' compilers predefine these names and others do not.
typedef signed char yoke_int8;
typedef unsigned char yoke_uint8;
typedef short yoke_int16;
typedef unsigned short yoke_uint16;
typedef int yoke_int32;
typedef unsigned int yoke_uint32;
typedef long yoke_int64;
typedef unsigned long yoke_uint64;
#define int8_t yoke_int8
#define uint8_t yoke_uint8
#define int16_t yoke_int16
#define uint16_t yoke_uint16
#define int32_t yoke_int32
#define uint32_t yoke_uint32
#define int64_t yoke_int64
#define uint64_t yoke_uint64
#define intptr_t yoke_int64
#define uintptr_t yoke_uint64
#define ptrdiff_t yoke_int64

#ifndef NULL
#define NULL 0
#endif

#ifndef INT32_MAX
#define INT32_MAX 2147483647
#define INT32_MIN (-INT32_MAX - 1)
#define UINT32_MAX 4294967295U
#endif

#ifndef INT64_MAX
#define INT64_MAX 9223372036854775807L
#define INT64_MIN (-INT64_MAX - 1)
#define UINT64_MAX 18446744073709551615UL
#endif

#ifndef SIZE_MAX
#define SIZE_MAX UINT64_MAX
#endif

#ifndef INT_MAX
#define INT_MAX INT32_MAX
#define INT_MIN INT32_MIN
#define UINT_MAX UINT32_MAX
#endif

#ifndef LONG_MAX
#define LONG_MAX INT64_MAX
#define LONG_MIN INT64_MIN
#define ULONG_MAX UINT64_MAX
#endif

#ifndef FLT_MAX
#define FLT_MAX 3.40282347e+38F
#define FLT_MIN 1.17549435e-38F
#define FLT_EPSILON 1.19209290e-7F
#endif

#ifndef DBL_MAX
#define DBL_MAX 1.7976931348623157e+308
#define DBL_MIN 2.2250738585072014e-308
#define DBL_EPSILON 2.2204460492503131e-16
#endif

#ifndef INFINITY
#define INFINITY __int_as_float(0x7F800000)
#endif

#ifndef NAN
#define NAN __int_as_float(0x7FC00000)
#endif
