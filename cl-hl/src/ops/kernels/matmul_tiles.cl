// c = a b for a batch of matrices, with a of m x k and b of k x n elements of type T. A group makes one
// tile of ROWS x COLUMNS. A long k is cut into slices of `span`; each slice then makes a whole batch of its
// own, and `ops_add_slices` adds those up.
//
// c is dense. In a factor that IS_DEEP, neighbours along k are neighbours in memory, and its rows or
// columns are a pitch apart; in another it is the other way round. The batch has an outer and an inner
// axis, with a stride for each in each factor.
//
// The sizes come in fours: m, k, n and span; the lengths of the batch's axes, the start of c and a zero;
// the start, the pitch and the two strides of a; and those of b. All count elements.

#define SUM WRAPPING(T)

// With IS_HALF the matrices have halves, and only the sums and the slices are of type T.
#if IS_HALF
#define ELEMENT ushort
#define PUT(value, i, to) vstore_half_rte(value, i, (global half *)(to))
#else
#define ELEMENT SUM
#define PUT(value, i, to) ((to)[i] = (value))
#endif

#define A_STEP (A_IS_DEEP ? 1 : a_pitch)
#define A_SIDE (A_IS_DEEP ? a_pitch : 1)
#define B_STEP (B_IS_DEEP ? 1 : b_pitch)
#define B_SIDE (B_IS_DEEP ? b_pitch : 1)

// The sizes are packed, since each argument costs a call of the driver. `high` has their upper halves.
#define MATMUL_PARAMETERS global void *c, global const void *a, global const void *b, uint16 low, uint16 high
#define WIDE(lane) ((INDEX)low.lane | (INDEX)high.lane << 16 << 16)
#define C_START WIDE(s6)
#define UNKNOWN_ZERO low.s7

// This group's part of the work: a corner of c, a depth, and the matrices moved to its slice.
typedef struct {
    int top, left, depth;
    global const ELEMENT *a, *b;
    global ELEMENT *c;
} Part;

// Declares the sizes, and `part`.
#define FIND_PART()                                                              \
    const int m = low.s0, k = low.s1, n = low.s2, span = low.s3;                 \
    const INDEX a_pitch = low.s9, b_pitch = low.sd;                              \
    const Part part = my_part(c, a, b, low, high, m, k, n, span, a_pitch, b_pitch)

INLINE Part my_part(MATMUL_PARAMETERS, int m, int k, int n, int span, INDEX a_pitch, INDEX b_pitch) {
    const uint across = (n - 1) / COLUMNS + 1, down = (m - 1) / ROWS + 1, group = get_group_id(0);
    const uint matrix = group / across / down, outer = low.s4, inner = low.s5;
    uint slice = matrix, slow = 0, fast = 0;
    // Divisions delay the first load.
    if (outer > 1 || inner > 1) slice = matrix / inner / outer, slow = matrix / inner % outer, fast = matrix % inner;
    const INDEX done = (INDEX)slice * span;
    Part part;
    part.top = group / across % down * ROWS;
    part.left = group % across * COLUMNS;
    part.depth = clip(done, span, k);
    part.a = (global const ELEMENT *)a + WIDE(s8) + slow * WIDE(sa) + fast * WIDE(sb) + done * A_STEP;
    part.b = (global const ELEMENT *)b + WIDE(sc) + slow * WIDE(se) + fast * WIDE(sf) + done * B_STEP;
    part.c = (global ELEMENT *)c + C_START + (INDEX)matrix * m * n * (IS_HALF && span < k ? 2 : 1);
    return part;
}

// `lanes` work items share the slices of each element, so that many slices make no long chain of loads.
// `c_at` counts bytes.
KERNEL ops_add_slices(global void *c, INDEX c_at, global const void *slices, INDEX size, uint count, uint lanes) {
    local SUM sums[GROUP];
    const uint id = get_local_id(0), width = GROUP / lanes;
    const INDEX i = (INDEX)get_group_id(0) * width + id % width;
    SUM sum = 0;
    _Pragma("unroll 8") for (uint slice = id / width; slice < (i < size ? count : 0); slice += lanes) {
        sum += ((global const SUM *)slices)[slice * size + i];
    }
    sums[id] = sum;
    SYNC();
    if (id < width && i < size) {
        for (uint lane = 1; lane < lanes; lane++) sum += sums[id + lane * width];
        PUT(sum, c_at / sizeof(ELEMENT) + i, (global ELEMENT *)c);
    }
}
