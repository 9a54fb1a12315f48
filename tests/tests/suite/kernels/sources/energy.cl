// Without this, whether a * b + c rounds once or twice would be up to each compiler.
#pragma OPENCL FP_CONTRACT OFF
#define INLINE static inline __attribute__((always_inline))

INLINE uint item_index(void) {
    return (0u * 1u + 0u) * 64u + (uint)get_local_id(0);
}

INLINE uint item_count(void) {
    return 64u * 1u * 1u;
}

INLINE float group_add_of_float(float value, local float *scratch) {
    const uint id = item_index(), count = item_count();
    local float *totals = scratch + count, *result = totals + 32;
    const uint team = min(count, count > 256 ? 32u : 16u);
    scratch[id] = value;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (id < team) {
        float total = value;
        for (uint i = id + team; i < count; i += team) { const float next = scratch[i]; total = total + next; }
        totals[id] = total;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    if (id == 0) {
        float total = totals[0];
        for (uint i = 1; i < team; i++) { const float next = totals[i]; total = total + next; }
        *result = total;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    return *result;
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

__attribute__((reqd_work_group_size(64, 1, 1)))
kernel void energy_kernel_(
    global const void *restrict buffer0,
    global void *buffer1,
    volatile global uint *record,
    uint16 words0
) {
    global const float *t0 = (global const float *)buffer0;
    global float *t4 = (global float *)buffer1;
    const ulong global_id0 = get_global_offset(0) + get_group_id(0) * (uint)get_local_size(0) + (uint)get_local_id(0);
    float t15 = 0;
    const ulong local_id0 = (uint)get_local_id(0);
    const ulong group_id0 = get_group_id(0);
    local float scratch_float[97];
    bool failed = false;
    uint site = 0;
    ulong shown0 = 0;
    ulong shown1 = 0;
    float x_2;
    ulong t22;
    ulong x_len_ = as_ulong((uint2)(words0.s4, words0.s5));
    ulong sums_len_ = as_ulong((uint2)(words0.s8, words0.s9));
    ulong t9 = global_id0;
    global const float *x = &t0[as_ulong((uint2)(words0.s2, words0.s3))];
    global float *sums_ = &t4[as_ulong((uint2)(words0.s6, words0.s7))];
    bool t11 = t9 < x_len_;
    {
        if (!t11) { site = 1; shown0 = t9; shown1 = x_len_; goto panicked23; } // line 38
        x_2 = x[t9];
        t15 = x_2 * x_2;
        if (false) { panicked23: REPORT(); failed = true; }
    }
    float sum_ = group_add_of_float(t15, scratch_float);
    bool t20 = local_id0 == 0ul;
    if (!failed) {
        if (t20) {
            t22 = group_id0;
            if (!(t22 < sums_len_)) { site = 2; shown0 = t22; shown1 = sums_len_; goto panicked24; } // line 40
            sums_[t22] = sum_;
        }
        if (false) { panicked24: REPORT(); failed = true; }
    }
}
