// A group multiplies slabs of a and b that are DEPTH deep in local memory, loading the next pair
// meanwhile. A work-item keeps OWN_ROWS x OWN_COLUMNS sums in registers. Data moves in quads, four
// neighbours in a row; ALIGNED promises that every row starts at a multiple of four elements.
// READS_AHEAD promises registers for a second set of factors and for an unrolled loop.

#define QUAD JOIN(SUM, 4)

// Each 32 work-items form a block of 4 x 8, which share most of what they read from local memory.
#define BLOCKS_ACROSS (COLUMNS / (8 * OWN_COLUMNS))

// The quads that one work-item loads for each slab.
#define A_QUADS (ROWS * DEPTH / 4 / GROUP)
#define B_QUADS (COLUMNS * DEPTH / 4 / GROUP)
#define A_ROW(q) ((int)get_local_id(0) / (DEPTH / 4) + (q) * (GROUP / (DEPTH / 4)))
#define B_ROW(q) ((int)get_local_id(0) / (COLUMNS / 4) + (q) * (GROUP / (COLUMNS / 4)))
#define A_COLUMN ((int)get_local_id(0) % (DEPTH / 4) * 4)
#define B_COLUMN ((int)get_local_id(0) % (COLUMNS / 4) * 4)

#if A_QUADS == 0 || B_QUADS == 0
#error "the group is larger than a slab"
#endif

#if ALIGNED
#define LOAD_QUAD(from) (*(global const QUAD *)(from))
#else
#define LOAD_QUAD(from) vload4(0, from)
#endif

// The slab of a is transposed; the spare quad keeps the stores that do so off each other's banks.
typedef struct {
    QUAD a[DEPTH][ROWS / 4 + 1];
    QUAD b[DEPTH][COLUMNS / 4];
} Slabs;

// A work-item's share of the next slabs, on its way from global to local memory.
typedef struct {
    global const SUM *a_from[A_QUADS], *b_from[B_QUADS];
    QUAD a[A_QUADS], b[B_QUADS];
} Share;

// A quad of which only `count` elements exist. The rest are zero.
INLINE QUAD load_part(global const SUM *from, int count) {
    return (QUAD)(count > 0 ? from[0] : 0, count > 1 ? from[1] : 0,
                  count > 2 ? from[2] : 0, count > 3 ? from[3] : 0);
}

// `depth` columns of a and rows of b are left, and `width` elements in each of those rows.
INLINE void fetch(Share *share, int depth, int width, int n) {
    // An unaligned quad of b may run into the following rows, so three of those must exist.
    if (depth >= DEPTH + (ALIGNED ? 0 : 3)) {
        UNROLL for (int q = 0; q < A_QUADS; q++) share->a[q] = LOAD_QUAD(share->a_from[q]);
        UNROLL for (int q = 0; q < B_QUADS; q++) share->b[q] = LOAD_QUAD(share->b_from[q]);
    } else {
        UNROLL for (int q = 0; q < A_QUADS; q++) {
            share->a[q] = load_part(share->a_from[q], depth - A_COLUMN);
        }
        UNROLL for (int q = 0; q < B_QUADS; q++) {
            share->b[q] = load_part(share->b_from[q], B_ROW(q) < depth ? width : 0);
        }
    }
    UNROLL for (int q = 0; q < A_QUADS; q++) share->a_from[q] += DEPTH;
    UNROLL for (int q = 0; q < B_QUADS; q++) share->b_from[q] += (INDEX)DEPTH * n;
}

INLINE void stage(local Slabs *slabs, const Share *share) {
    UNROLL for (int q = 0; q < A_QUADS; q++) {
        ((local SUM *)slabs->a[A_COLUMN + 0])[A_ROW(q)] = share->a[q].x;
        ((local SUM *)slabs->a[A_COLUMN + 1])[A_ROW(q)] = share->a[q].y;
        ((local SUM *)slabs->a[A_COLUMN + 2])[A_ROW(q)] = share->a[q].z;
        ((local SUM *)slabs->a[A_COLUMN + 3])[A_ROW(q)] = share->a[q].w;
    }
    UNROLL for (int q = 0; q < B_QUADS; q++) slabs->b[B_ROW(q)][B_COLUMN / 4] = share->b[q];
    SYNC();
}

// Reads `count` elements, as quads that lie `stride` apart.
INLINE void take(SUM *to, local const QUAD *from, int count, int stride) {
    UNROLL for (int i = 0; i < count; i += 4) {
        const QUAD quad = from[i / 4 * stride];
        to[i] = quad.x, to[i + 1] = quad.y, to[i + 2] = quad.z, to[i + 3] = quad.w;
    }
}

INLINE void accumulate(SUM sums[OWN_ROWS][OWN_COLUMNS], const SUM *a, const SUM *b) {
    UNROLL for (int i = 0; i < OWN_ROWS; i++) {
        UNROLL for (int step = 0; step < OWN_COLUMNS; step++) {
            // To and fro, so that each product shares a factor with the one before.
            const int j = i % 2 ? OWN_COLUMNS - 1 - step : step;
            sums[i][j] += a[i] * b[j];
        }
    }
}

KERNEL ops_matmul(MATMUL_PARAMETERS) {
    local Slabs slabs[2];
    const Part part = MY_PART();
    const uint block = get_local_id(0) / 32, lane = get_local_id(0) % 32;
    const uint row_quad = block / BLOCKS_ACROSS * OWN_ROWS + lane / 16 * 2 + lane % 2;
    const uint column_quad = block % BLOCKS_ACROSS * 2 * OWN_COLUMNS + lane % 16 / 2;

    // Past the edge of c any valid address will do, since those sums are never stored.
    const int b_column = part.left + B_COLUMN < n ? part.left + B_COLUMN : 0;
    Share share;
    UNROLL for (int q = 0; q < A_QUADS; q++) {
        share.a_from[q] = part.a + (INDEX)min(part.top + A_ROW(q), m - 1) * k + A_COLUMN;
    }
    UNROLL for (int q = 0; q < B_QUADS; q++) share.b_from[q] = part.b + (INDEX)B_ROW(q) * n + b_column;

    SUM sums[OWN_ROWS][OWN_COLUMNS], a_own[2][OWN_ROWS], b_own[2][OWN_COLUMNS];
    UNROLL for (int i = 0; i < OWN_ROWS; i++) {
        UNROLL for (int j = 0; j < OWN_COLUMNS; j++) sums[i][j] = 0;
    }
    uint side = 0;
    fetch(&share, part.depth, n - b_column, n);
    stage(slabs, &share);
#if READS_AHEAD
    take(a_own[0], slabs->a[0] + row_quad, OWN_ROWS, 4);
    take(b_own[0], slabs->b[0] + column_quad, OWN_COLUMNS, 8);
#endif
    for (int depth = part.depth; depth > 0; depth -= DEPTH) {
        fetch(&share, depth - DEPTH, n - b_column, n);
#if READS_AHEAD
        // Each step reads the factors of the next, which for the last lie in the other slabs.
        UNROLL for (int d = 0; d < DEPTH; d++) {
            const int next = (d + 1) % DEPTH;
            if (next == 0) {
                side ^= 1;
                stage(slabs + side, &share);
            }
            take(a_own[next % 2], slabs[side].a[next] + row_quad, OWN_ROWS, 4);
            take(b_own[next % 2], slabs[side].b[next] + column_quad, OWN_COLUMNS, 8);
            accumulate(sums, a_own[d % 2], b_own[d % 2]);
        }
#else
        _Pragma("unroll 1") for (int d = 0; d < DEPTH; d++) {
            take(a_own[0], slabs[side].a[d] + row_quad, OWN_ROWS, 4);
            take(b_own[0], slabs[side].b[d] + column_quad, OWN_COLUMNS, 8);
            accumulate(sums, a_own[0], b_own[0]);
        }
        side ^= 1;
        stage(slabs + side, &share);
#endif
    }

    // Storing quads would tie the sums to neighbouring registers, which slows the loop above.
    UNROLL for (int i = 0; i < OWN_ROWS; i++) {
        const int row = part.top + (row_quad + i / 4 * 4) * 4 + i % 4;
        UNROLL for (int j = 0; j < OWN_COLUMNS; j++) {
            const int column = part.left + (column_quad + j / 4 * 8) * 4 + j % 4;
            if (row < m && column < n) part.c[(INDEX)row * n + column] = sums[i][j];
        }
    }
}
