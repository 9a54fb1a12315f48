// c = a b for a batch of matrices, with a of m x k and b of k x n elements of type T. A group makes one
// tile of ROWS x COLUMNS. A long k is cut into slices of `span`; each slice then makes a whole batch of its
// own, and `ops_add_slices` adds those up.
//
// c is dense. In a factor that IS_DEEP, neighbours along k are neighbours in memory, and its rows or
// columns are a pitch apart; in another it is the other way round. The batch has an outer and an inner
// axis, with a stride for each in each factor. The offsets count bytes.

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

#define MATMUL_PARAMETERS                                                          \
    global void *c, INDEX c_at, int m, int k, int n, int span, uint outer, uint inner, \
    global const void *a, INDEX a_at, INDEX a_pitch, INDEX a_outer, INDEX a_inner, \
    global const void *b, INDEX b_at, INDEX b_pitch, INDEX b_outer, INDEX b_inner

// This group's part of the work: a corner of c, a depth, and the matrices moved to its slice.
typedef struct {
    int top, left, depth;
    global const ELEMENT *a, *b;
    global ELEMENT *c;
} Part;

INLINE Part my_part(MATMUL_PARAMETERS) {
    const uint across = (n - 1) / COLUMNS + 1, down = (m - 1) / ROWS + 1, group = get_group_id(0);
    const uint matrix = group / across / down, slow = matrix / inner % outer, fast = matrix % inner;
    const INDEX done = (INDEX)(matrix / inner / outer) * span;
    Part part;
    part.top = group / across % down * ROWS;
    part.left = group % across * COLUMNS;
    part.depth = clip(done, span, k);
    part.a = (global const ELEMENT *)a + a_at / sizeof(ELEMENT) + slow * a_outer + fast * a_inner + done * A_STEP;
    part.b = (global const ELEMENT *)b + b_at / sizeof(ELEMENT) + slow * b_outer + fast * b_inner + done * B_STEP;
    part.c = (global ELEMENT *)c + c_at / sizeof(ELEMENT) + (INDEX)matrix * m * n * (IS_HALF && span < k ? 2 : 1);
    return part;
}

#define MY_PART()                                                                 \
    my_part(c, c_at, m, k, n, span, outer, inner, a, a_at, a_pitch, a_outer, a_inner, \
            b, b_at, b_pitch, b_outer, b_inner)

// `lanes` work items share the slices of each element, so that many slices make no long chain of loads.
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
