// Without this, whether a * b + c rounds once or twice would be up to each compiler.
#pragma OPENCL FP_CONTRACT OFF
#define INLINE static inline __attribute__((always_inline))

typedef struct {
    float at[17];
} Array1;

typedef struct {
    Array1 at[16];
} Array2;

INLINE uint item_index(void) {
    return (0u * 16u + (uint)get_local_id(1)) * 16u + (uint)get_local_id(0);
}

INLINE uint item_count(void) {
    return 16u * 16u * 1u;
}

INLINE void note(volatile global uint *to, ulong value) {
    to[0] = (uint)value;
    to[1] = (uint)(value >> 16 >> 16);
}

#define REPORT() \
    if (atomic_cmpxchg(record, 0u, words0.s0) == 0u) { \
        record[1] = words0.s1; \
        record[2] = site; \
        record[3] = get_work_dim(); \
        note(record + 4, get_global_offset(0) + get_group_id(0) * (uint)get_local_size(0) + (uint)get_local_id(0)); \
        note(record + 6, get_global_offset(1) + get_group_id(1) * (uint)get_local_size(1) + (uint)get_local_id(1)); \
        note(record + 8, get_global_offset(2) + get_group_id(2) * (uint)get_local_size(2) + (uint)get_local_id(2)); \
        note(record + 10, shown0); \
        note(record + 12, shown1); \
    }

__attribute__((reqd_work_group_size(16, 16, 1)))
kernel void transpose_kernel_(
    global const void *restrict buffer0,
    global void *buffer1,
    volatile global uint *record,
    uint16 words0
) {
    global const float *t0 = (global const float *)buffer0;
    global float *t4 = (global float *)buffer1;
    local Array2 tile_;
    const ulong local_id0 = (uint)get_local_id(0);
    const ulong local_id1 = (uint)get_local_id(1);
    const ulong group_id0 = get_group_id(0);
    const ulong group_id1 = get_group_id(1);
    bool failed = false;
    uint site = 0;
    ulong shown0 = 0;
    ulong shown1 = 0;
    ulong t30, t53;
    for (uint at = 0; at < (uint)sizeof(tile_) / 4; at += item_count())
        if (at + item_count() <= (uint)sizeof(tile_) / 4 || at + item_index() < (uint)sizeof(tile_) / 4) ((local uint *)&tile_)[at + item_index()] = 0;
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    ulong from_len_ = as_ulong((uint2)(words0.s4, words0.s5));
    ulong to_len_ = as_ulong((uint2)(words0.s8, words0.s9));
    ulong width_ = as_ulong((uint2)(words0.sa, words0.sb));
    ulong height_ = as_ulong((uint2)(words0.sc, words0.sd));
    ulong x = local_id0;
    ulong y = local_id1;
    ulong left_ = group_id0 * 16ul;
    ulong top_ = group_id1 * 16ul;
    global const float *from_ = &t0[as_ulong((uint2)(words0.s2, words0.s3))];
    global float *to_ = &t4[as_ulong((uint2)(words0.s6, words0.s7))];
    bool t26 = (left_ + x < width_) & (top_ + y < height_);
    {
        if (t26) {
            t30 = (top_ + y) * width_ + left_ + x;
            if (!(t30 < from_len_)) { site = 1; shown0 = t30; shown1 = from_len_; goto panicked47; } // line 28
            tile_.at[y].at[x] = from_[t30];
        }
        if (false) { panicked47: REPORT(); failed = true; }
    }
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    bool t44 = (top_ + x < height_) & (left_ + y < width_);
    if (!failed) {
        if (t44) {
            t53 = (left_ + y) * height_ + top_ + x;
            if (!(t53 < to_len_)) { site = 2; shown0 = t53; shown1 = to_len_; goto panicked48; } // line 32
            to_[t53] = tile_.at[x].at[y];
        }
        if (false) { panicked48: REPORT(); failed = true; }
    }
}
