// Without this, whether a * b + c rounds once or twice would be up to each compiler.
#pragma OPENCL FP_CONTRACT OFF
#define INLINE static inline __attribute__((always_inline))

INLINE void note(volatile global uint *to, ulong value) {
    to[0] = (uint)value;
    to[1] = (uint)(value >> 16 >> 16);
}

#define REPORT() \
    if (atomic_cmpxchg(record, 0u, words0.s0) == 0u) { \
        record[1] = words0.s1; \
        record[2] = site; \
        record[3] = get_work_dim(); \
        note(record + 4, get_global_id(0)); \
        note(record + 6, get_global_id(1)); \
        note(record + 8, get_global_id(2)); \
        note(record + 10, shown0); \
        note(record + 12, shown1); \
    }

kernel void axpy_kernel_(
    global const void *restrict buffer0,
    global void *buffer1,
    volatile global uint *record,
    uint16 words0
) {
    global const float *t1 = (global const float *)buffer0;
    global float *t5 = (global float *)buffer1;
    const ulong global_id0 = get_global_id(0);
    uint site = 0;
    ulong shown0 = 0;
    ulong shown1 = 0;
    ulong i;
    float a = as_float(words0.s2);
    ulong x_len_ = as_ulong((uint2)(words0.s5, words0.s6));
    ulong y_len_ = as_ulong((uint2)(words0.s9, words0.sa));
    global const float *x = &t1[as_ulong((uint2)(words0.s3, words0.s4))];
    global float *y = &t5[as_ulong((uint2)(words0.s7, words0.s8))];
    {
        if (global_id0 >= as_ulong((uint2)(words0.sb, words0.sc))) {
            goto end2;
        }
        i = global_id0;
        if (!((i < x_len_) & (i < y_len_))) {
            if (!(i < x_len_)) { site = 2; shown0 = i; shown1 = x_len_; goto panicked; } // line 11
            site = 1; shown0 = i; shown1 = y_len_; goto panicked; // line 11
        }
        y[i] = y[i] + a * x[i];
    }
    end2:;
    return;
panicked:
    REPORT();
}
