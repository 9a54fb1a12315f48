// A group multiplies slabs of a and b that are DEPTH deep in local memory, loading the next pair
// meanwhile. A work-item keeps OWN_ROWS x OWN_COLUMNS sums in registers. Data moves in quads, four
// neighbours in memory; ALIGNED promises that every line starts and ends at a multiple of four.
// READS_AHEAD promises registers for a second set of factors and for an unrolled loop.

#define QUAD JOIN(SUM, 4)

// Each 32 work-items form a block of 4 x 8, which share most of what they read from local memory.
#define BLOCKS_ACROSS (COLUMNS / (8 * OWN_COLUMNS))

// A slab of a factor is `side` wide. Its lines are what lies together in memory: along k if it is `deep`.
// Each work-item loads the quads at one place of a few lines. Unaligned elements are loaded one by one, so
// along k those of a quad lie APART, and neighbouring work-items load neighbours. That speeds up only
// the small tiles, which wait for memory.
#define QUADS(side) ((side) * DEPTH / 4 / GROUP)
#define MOST_QUADS QUADS(ROWS > COLUMNS ? ROWS : COLUMNS)
#define PER_LINE ((deep ? DEPTH : side) / 4)
#define LINE(q) ((int)get_local_id(0) / PER_LINE + (q) * (GROUP / PER_LINE))
#define APART (deep && !ALIGNED && OWN_ROWS == 4 ? PER_LINE : 1)
#define PLACE ((int)get_local_id(0) % PER_LINE * (APART > 1 ? 1 : 4))
#define FOR_QUADS(q) UNROLL for (int q = 0; q < MOST_QUADS; q++) if (q < QUADS(side))
#define FACTOR const bool deep, const int side
#define A A_IS_DEEP, ROWS
#define B B_IS_DEEP, COLUMNS

#if QUADS(ROWS) == 0 || QUADS(COLUMNS) == 0
#error "the group is larger than a slab"
#endif

#if OWN_ROWS == 4 && ROWS * COLUMNS > 2 * DEPTH * (ROWS + COLUMNS)
#error "the tile does not fit where the slabs were"
#endif

// A deep slab is transposed; the spare quad keeps the stores that do so off each other's banks.
#define A_QUADS (ROWS / 4 + A_IS_DEEP)
#define B_QUADS (COLUMNS / 4 + B_IS_DEEP)
#define PAIR_QUADS (DEPTH * (A_QUADS + B_QUADS))
#define A_SLAB(pair) (slabs + (pair) * PAIR_QUADS)
#define B_SLAB(pair) (A_SLAB(pair) + DEPTH * A_QUADS)

// A work-item's share of a factor's next slab, on its way from global to local memory.
typedef struct {
    global const SUM *from[MOST_QUADS];
    QUAD quads[MOST_QUADS];
    INDEX pitch;
    int width;
} Share;

// The tile starts at `first` of `count` rows or columns. Past the edge any valid address will do, since
// those sums are never stored.
INLINE void begin(FACTOR, Share *share, global const SUM *start, INDEX pitch, int first, int count) {
    const int place = first + PLACE < count ? first + PLACE : 0;
    FOR_QUADS(q) {
        share->from[q] = start + (deep ? min(first + LINE(q), count - 1) * pitch + PLACE : LINE(q) * pitch + place);
    }
    share->pitch = pitch;
    share->width = count - place;
}

INLINE void load_whole(FACTOR, Share *share) {
    FOR_QUADS(q) {
        global const SUM *from = share->from[q];
        share->quads[q] = ALIGNED ? *(global const QUAD *)from
                                  : (QUAD)(from[0], from[APART], from[2 * APART], from[3 * APART]);
    }
}

// Elements that do not exist are zero.
INLINE void load_part(FACTOR, Share *share, int depth) {
    FOR_QUADS(q) {
        global const SUM *from = share->from[q];
        const int count = deep ? depth - PLACE : LINE(q) < depth ? share->width : 0;
        share->quads[q] = (QUAD)(count > 0 ? from[0] : 0, count > APART ? from[APART] : 0,
                                 count > 2 * APART ? from[2 * APART] : 0, count > 3 * APART ? from[3 * APART] : 0);
    }
}

INLINE void advance(FACTOR, Share *share) {
    FOR_QUADS(q) share->from[q] += deep ? DEPTH : DEPTH * share->pitch;
}

// `depth` steps along k are left.
INLINE void fetch(Share *a, Share *b, int depth) {
    // An unaligned quad may run into the following lines, so three of those must exist.
    if (depth >= DEPTH + (ALIGNED ? 0 : 3)) {
        load_whole(A, a);
        load_whole(B, b);
    } else {
        load_part(A, a, depth);
        load_part(B, b, depth);
    }
    advance(A, a);
    advance(B, b);
}

INLINE void put(FACTOR, local QUAD *slab, const Share *share) {
    const int pitch = side / 4 + deep;
    FOR_QUADS(q) {
        const QUAD quad = share->quads[q];
        if (deep) {
            local SUM *to = (local SUM *)(slab + PLACE * pitch) + LINE(q);
            const int next = 4 * pitch * APART;
            to[0] = quad.x, to[next] = quad.y, to[2 * next] = quad.z, to[3 * next] = quad.w;
        } else {
            slab[LINE(q) * pitch + PLACE / 4] = quad;
        }
    }
}

// `depth` steps along k follow these slabs.
INLINE void stage(local QUAD *slabs, uint pair, Share *a, Share *b, int depth) {
    put(A, A_SLAB(pair), a);
    put(B, B_SLAB(pair), b);
    // Ahead of the barrier, so that no compiler puts the loads off until they are needed.
    if (READS_AHEAD) fetch(a, b, depth);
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
    UNROLL for (int j = 0; j < OWN_COLUMNS; j++) {
        UNROLL for (int step = 0; step < OWN_ROWS; step++) {
            // To and fro, so that each product shares a factor with the one before.
            const int i = j % 2 ? OWN_ROWS - 1 - step : step;
            sums[i][j] += a[i] * b[j];
        }
    }
}

KERNEL ops_matmul(MATMUL_PARAMETERS) {
    local QUAD slabs[2 * PAIR_QUADS];
    FIND_PART();
    const uint block = get_local_id(0) / 32, lane = get_local_id(0) % 32;
    const uint row_quad = block / BLOCKS_ACROSS * OWN_ROWS + lane / 16 * 2 + lane % 2;
    const uint column_quad = block % BLOCKS_ACROSS * 2 * OWN_COLUMNS + lane % 16 / 2;

    Share a_share, b_share;
    begin(A, &a_share, part.a, a_pitch, part.top, m);
    begin(B, &b_share, part.b, b_pitch, part.left, n);

    SUM sums[OWN_ROWS][OWN_COLUMNS], a_own[2][OWN_ROWS], b_own[2][OWN_COLUMNS];
    UNROLL for (int i = 0; i < OWN_ROWS; i++) {
        UNROLL for (int j = 0; j < OWN_COLUMNS; j++) sums[i][j] = 0;
    }
    uint side = 0;
    fetch(&a_share, &b_share, part.depth);
    stage(slabs, 0, &a_share, &b_share, part.depth - DEPTH);
#if READS_AHEAD
    take(a_own[0], A_SLAB(0) + row_quad, OWN_ROWS, 4);
    take(b_own[0], B_SLAB(0) + column_quad, OWN_COLUMNS, 8);
#endif
    for (int depth = part.depth; depth > 0; depth -= DEPTH) {
#if READS_AHEAD
        // Each step reads the factors of the next, which for the last lie in the other slabs.
        UNROLL for (int d = 0; d < DEPTH; d++) {
            const int next = (d + 1) % DEPTH;
            if (next == 0) {
                side ^= 1;
                stage(slabs, side, &a_share, &b_share, depth - 2 * DEPTH);
            }
            take(a_own[next % 2], A_SLAB(side) + next * A_QUADS + row_quad, OWN_ROWS, 4);
            take(b_own[next % 2], B_SLAB(side) + next * B_QUADS + column_quad, OWN_COLUMNS, 8);
            accumulate(sums, a_own[d % 2], b_own[d % 2]);
        }
#else
        fetch(&a_share, &b_share, depth - DEPTH);
        _Pragma("unroll 1") for (int d = 0; d < DEPTH; d++) {
            take(a_own[0], A_SLAB(side) + d * A_QUADS + row_quad, OWN_ROWS, 4);
            take(b_own[0], B_SLAB(side) + d * B_QUADS + column_quad, OWN_COLUMNS, 8);
            accumulate(sums, a_own[0], b_own[0]);
        }
        side ^= 1;
        stage(slabs, side, &a_share, &b_share, depth - 2 * DEPTH);
#endif
    }

#if OWN_ROWS == 4
    // With a short k the stores take most of the time, so the tile leaves in whole rows.
    SYNC();
    UNROLL for (int i = 0; i < 4; i++) {
        slabs[(row_quad * 4 + i) * (COLUMNS / 4) + column_quad] = (QUAD)(sums[i][0], sums[i][1], sums[i][2], sums[i][3]);
    }
    SYNC();
    UNROLL for (uint step = 0; step < 16; step++) {
        const uint at = get_local_id(0) + step * GROUP;
        const int row = part.top + at / COLUMNS, column = part.left + at % COLUMNS;
        if (row < m && column < n) part.c[(INDEX)row * n + column] = ((local SUM *)slabs)[at];
    }
#else
    if (ALIGNED && READS_AHEAD && (C_START | n) % 4 == 0) {
        // Without the subtraction, the sums would need neighbouring registers, which slows the loop.
        const SUM zero = UNKNOWN_ZERO;
        UNROLL for (int i = 0; i < OWN_ROWS; i++) {
            const int row = part.top + (row_quad + i / 4 * 4) * 4 + i % 4;
            UNROLL for (int j = 0; j < OWN_COLUMNS; j += 4) {
                const int column = part.left + (column_quad + j / 4 * 8) * 4;
                const QUAD quad = (QUAD)(sums[i][j], sums[i][j + 1], sums[i][j + 2], sums[i][j + 3]) - zero;
                if (row < m && column < n) *(global QUAD *)(part.c + (INDEX)row * n + column) = quad;
            }
        }
        return;
    }
    UNROLL for (int i = 0; i < OWN_ROWS; i++) {
        const int row = part.top + (row_quad + i / 4 * 4) * 4 + i % 4;
        UNROLL for (int j = 0; j < OWN_COLUMNS; j++) {
            const int column = part.left + (column_quad + j / 4 * 8) * 4 + j % 4;
            if (row < m && column < n) part.c[(INDEX)row * n + column] = sums[i][j];
        }
    }
#endif
}
