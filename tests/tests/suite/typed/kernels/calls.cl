#include "choices/shared.h"

#define ENTRY kernel void
#define IN(T, name) global const T *restrict name
#ifdef WIDE
typedef global float4 *Reals;
#else
typedef global REAL *Reals;
#endif

/** Adds `by` times `in` to `out`. */
ENTRY axpy(REAL by, IN(REAL, in), Reals out) {
    out[get_global_id(0)] += by * in[get_global_id(0)] * FACTOR;
}

kernel void declared_only(int x);
float no_kernel(float x) { return x; }

// <b>Not bold</b>, and no test:
//
//     assert!(false);
kernel void reverse(global int data[], local int *tile, constant int *add) {
    size_t i = get_local_id(0);
    tile[i] = data[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    data[get_global_id(0)] = tile[get_local_size(0) - 1 - i] + (add ? *add : 0);
}

kernel void untyped(global void *to, global const int (*rows)[3], int4 lanes) {
    *(global int *)to = rows[1][2] + lanes.w;
}

kernel void match(global int *self, int queue, int grid, int None, int KERNELS, int type, int _) {
    *self = queue + 10 * grid + 100 * None + 1000 * KERNELS + 10000 * type + 100000 * _;
}

#ifdef SWAPPED
kernel void ordered(global int *out, int height, int width) { *out = width - height; }
#else
kernel void ordered(global int *out, int width, int height) { *out = width - height; }
#endif

#ifndef WITHOUT_LONG_LIST
kernel void long_list(global int *out,
    int a0, int a1, int a2, int a3, int a4, int a5, int a6, int a7, int a8,
    int a9, int a10, int a11, int a12, int a13, int a14, int a15, int a16, int a17,
    int a18, int a19, int a20, int a21, int a22, int a23, int a24, int a25, int a26,
    int a27, int a28, int a29, int a30, int a31, int a32, int a33, int a34, int a35,
    int a36, int a37, int a38, int a39, int a40, int a41, int a42, int a43, int a44,
    int a45, int a46, int a47, int a48, int a49, int a50, int a51, int a52, int a53) {
    out[0] = a0; out[1] = a1; out[2] = a2; out[3] = a3; out[4] = a4; out[5] = a5;
    out[6] = a6; out[7] = a7; out[8] = a8; out[9] = a9; out[10] = a10; out[11] = a11;
    out[12] = a12; out[13] = a13; out[14] = a14; out[15] = a15; out[16] = a16; out[17] = a17;
    out[18] = a18; out[19] = a19; out[20] = a20; out[21] = a21; out[22] = a22; out[23] = a23;
    out[24] = a24; out[25] = a25; out[26] = a26; out[27] = a27; out[28] = a28; out[29] = a29;
    out[30] = a30; out[31] = a31; out[32] = a32; out[33] = a33; out[34] = a34; out[35] = a35;
    out[36] = a36; out[37] = a37; out[38] = a38; out[39] = a39; out[40] = a40; out[41] = a41;
    out[42] = a42; out[43] = a43; out[44] = a44; out[45] = a45; out[46] = a46; out[47] = a47;
    out[48] = a48; out[49] = a49; out[50] = a50; out[51] = a51; out[52] = a52; out[53] = a53;
}
#endif
