// Comes first in every program. The host defines:
//   GROUP     work-items in a group: 1 on a CPU, where a core walks through a tile alone
//   ITEMS     elements for each work-item
//   HAS_LONG  whether the device has 64-bit integers
//   IS_NARROW whether 32 bits are enough to count elements
// A group handles one tile and never waits for another group.

#pragma clang diagnostic ignored "-Weverything"

#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif

// What counts elements. It is a macro, since a launch would have to ask what a typedef is.
#if HAS_LONG && !IS_NARROW
#define INDEX ulong
#else
#define INDEX uint
#endif

#if HAS_LONG
#define WIDEST ulong
#else
#define WIDEST uint
#endif

#define TILE (GROUP * ITEMS)
#define KERNEL kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void
#define INLINE static inline __attribute__((always_inline))
#define UNROLL _Pragma("unroll")
#define SYNC() barrier(CLK_LOCAL_MEM_FENCE)
#define PASTE(a, b) a##b
#define JOIN(a, b) PASTE(a, b)

// What to add and multiply a type in: signed overflow is undefined, unsigned overflow wraps.
#define WRAPPING(type) JOIN(WRAPPING_, type)
#define WRAPPING_char uint
#define WRAPPING_uchar uint
#define WRAPPING_short uint
#define WRAPPING_ushort uint
#define WRAPPING_int uint
#define WRAPPING_uint uint
#define WRAPPING_long ulong
#define WRAPPING_ulong ulong
#define WRAPPING_float float
#define WRAPPING_double double

// One spare slot after every 16 spreads strided accesses over the banks of local memory.
#define PADDED(i) ((i) + (i) / 16)

// How many of the `size` elements from `first` on lie before `n`.
INLINE uint clip(INDEX first, uint size, INDEX n) {
    return n - first < size ? (uint)(n - first) : size;
}

// It wraps, so its low bits serve every narrower type.
INLINE WIDEST integer_power(WIDEST base, WIDEST power) {
    WIDEST result = 1;
    for (; power > 0; power /= 2, base *= base) result *= power % 2 ? base : 1;
    return result;
}
