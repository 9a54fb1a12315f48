// c = a b, row-major, with a of m x k and b of k x n elements of type T. A group makes one tile of
// ROWS x COLUMNS. A long k is cut into slices of `span`; each slice then makes a whole m x n
// matrix of its own, and `ops_add_slices` adds those up.

#define SUM WRAPPING(T)

#define MATMUL_PARAMETERS                                                                   \
    global T *c, INDEX c_at, global const T *a, INDEX a_at, global const T *b, INDEX b_at, \
    int m, int k, int n, int span

// This group's part of the work: a corner of c, a depth, and the matrices moved to its slice.
typedef struct {
    int top, left, depth;
    global const SUM *a, *b;
    global SUM *c;
} Part;

INLINE Part my_part(MATMUL_PARAMETERS) {
    const uint across = (n - 1) / COLUMNS + 1, down = (m - 1) / ROWS + 1, group = get_group_id(0);
    const INDEX slice = group / across / down;
    Part part;
    part.top = group / across % down * ROWS;
    part.left = group % across * COLUMNS;
    part.depth = clip(slice * span, span, k);
    part.a = (global const SUM *)a + a_at + slice * span;
    part.b = (global const SUM *)b + b_at + slice * span * n;
    part.c = (global SUM *)c + c_at + slice * m * n;
    return part;
}

#define MY_PART() my_part(c, c_at, a, a_at, b, b_at, m, k, n, span)

KERNEL ops_add_slices(global T *c, INDEX c_at, global const T *slices, INDEX size, uint count) {
    const size_t i = get_global_id(0);
    if (i < size) {
        SUM sum = 0;
        for (uint slice = 0; slice < count; slice++) sum += (SUM)slices[slice * size + i];
        c[c_at + i] = sum;
    }
}
