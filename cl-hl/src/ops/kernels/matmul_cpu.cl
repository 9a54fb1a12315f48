// One core copies DEPTH rows of the tile's columns of b side by side, where they stay in the first
// cache, and runs OWN_ROWS rows of a at a time over them. The sums fill its vector registers, each
// LANES wide.

#define VECTOR JOIN(SUM, LANES)
#define VECTORS (COLUMNS / LANES)

KERNEL ops_matmul(MATMUL_PARAMETERS) {
    FIND_PART();
    const size_t top = part.top, left = part.left;
    const size_t rows = clip(top, ROWS, m), columns = clip(left, COLUMNS, n);
    VECTOR tile[ROWS][VECTORS], slab[DEPTH][VECTORS];

    for (size_t done = 0; done < (size_t)part.depth; done += DEPTH) {
        const size_t depth = clip(done, DEPTH, part.depth);
        for (size_t d = 0; d < depth; d++) {
            global const SUM *from = part.b + (done + d) * B_STEP + left * B_SIDE;
            if (columns == COLUMNS && !B_IS_DEEP) {
                UNROLL for (uint j = 0; j < VECTORS; j++) slab[d][j] = JOIN(vload, LANES)(j, from);
            } else {
                UNROLL for (uint j = 0; j < VECTORS; j++) slab[d][j] = 0;
                for (size_t j = 0; j < columns; j++) ((SUM *)slab[d])[j] = from[j * B_SIDE];
            }
        }
        for (size_t row = 0; row < rows; row += OWN_ROWS) {
            global const SUM *from[OWN_ROWS];
            VECTOR sums[OWN_ROWS][VECTORS];
            UNROLL for (uint i = 0; i < OWN_ROWS; i++) {
                // Past the last row any valid one will do, since those sums are never stored.
                from[i] = part.a + (top + (row + i < rows ? row + i : 0)) * A_SIDE + done * A_STEP;
                UNROLL for (uint j = 0; j < VECTORS; j++) sums[i][j] = done > 0 ? tile[row + i][j] : 0;
            }
            for (size_t d = 0; d < depth; d++) {
                UNROLL for (uint i = 0; i < OWN_ROWS; i++) {
                    UNROLL for (uint j = 0; j < VECTORS; j++) sums[i][j] += from[i][d * A_STEP] * slab[d][j];
                }
            }
            UNROLL for (uint i = 0; i < OWN_ROWS; i++) {
                UNROLL for (uint j = 0; j < VECTORS; j++) tile[row + i][j] = sums[i][j];
            }
        }
    }
    for (size_t row = 0; row < rows; row++) {
        global SUM *to = part.c + (top + row) * n + left;
        for (size_t j = 0; j < columns; j++) to[j] = ((SUM *)tile[row])[j];
    }
}
