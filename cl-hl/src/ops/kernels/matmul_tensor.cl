// The product on NVIDIA's tensor cores, for halves and for doubles, in inline PTX. Each of a group's four
// warps makes 64 x OWN_COLUMNS of the tile. Slabs that are 64 bytes deep are copied into a ring in local
// memory, one for each factor, without passing through registers. They move in chunks of 16 bytes, so every
// line of a factor starts and ends at a multiple of that.

// As many slabs as fit into local memory.
#define A_STAGES (IS_HALF ? 2 : 3)
#define B_STAGES 3

#define FACTOR const bool deep, const bool is_b
#define A A_IS_DEEP, false
#define B B_IS_DEEP, true
#define WIDTH (is_b ? COLUMNS : ROWS)
#define PER_CHUNK (DEPTH / 4)
#define MOST_LOADS (4 * ROWS / GROUP)
#define FOR_LOADS(q) UNROLL for (int q = 0; q < MOST_LOADS; q++) if (q < 4 * WIDTH / GROUP)
#define PER_LINE (deep ? 4 : WIDTH / PER_CHUNK)
#define LINE(q) ((int)get_local_id(0) / PER_LINE + (q) * (GROUP / PER_LINE))
#define CHUNK ((int)get_local_id(0) % PER_LINE)
#define ADDRESS(pointer) ((uint)(size_t)(pointer))
#define SYNC_WARP() asm volatile("bar.warp.sync 0xffffffff;" ::: "memory")

// Where a chunk lies in its slab. The chunks of each line are shuffled, so that those which a warp reads at
// once lie in different banks.
INLINE uint place(FACTOR, uint line, uint chunk) {
    const uint shuffle = IS_HALF ? (deep ? line / 2 % 4 : line % 8) : (deep ? line & 2 : line % 4 * 2);
    return line * PER_LINE + (chunk ^ shuffle);
}

typedef struct {
    global const ELEMENT *from[MOST_LOADS];
    INDEX step;
} Share;

// The tile starts at `first` of `count` rows or columns. Past the edge any valid address will do, since
// those sums are never stored.
INLINE void begin(FACTOR, Share *share, global const ELEMENT *start, INDEX pitch, int first, int count) {
    const int along = CHUNK * PER_CHUNK, side = first + along < count ? first + along : 0;
    FOR_LOADS(q) {
        share->from[q] = start + (deep ? min(first + LINE(q), count - 1) * pitch + along : LINE(q) * pitch + side);
    }
    share->step = deep ? DEPTH : DEPTH * pitch;
}

// Starts the copy of the next slab. `depth` steps along k are left, and what lies past them is zero.
INLINE void fetch(FACTOR, Share *share, local uint4 *slab, int depth) {
    FOR_LOADS(q) {
        const uint bytes = (deep ? CHUNK * PER_CHUNK : LINE(q)) < depth ? 16 : 0;
        asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;"
                     :: "r"(ADDRESS(slab + place(deep, is_b, LINE(q), CHUNK))), "l"(share->from[q]), "r"(bytes)
                     : "memory");
        share->from[q] += share->step;
    }
    asm volatile("cp.async.commit_group;" ::: "memory");
}

// A fragment is a warp's hold on 16 rows of a or columns of b, in one of the two halves of a slab's depth.
// An instruction takes the earlier or the `later` 8 of those columns.
#if IS_HALF

typedef struct {
    uint part[4];
} Fragment;

INLINE Fragment take(FACTOR, local const uint4 *slab, uint side, uint step) {
    const uint lane = get_local_id(0) % 32;
    const uint later = lane / (is_b ? 16 : 8) % 2, deeper = lane / (is_b ? 8 : 16) % 2;
    const uint at = deep ? place(deep, is_b, side + 8 * later + lane % 8, 2 * step + deeper)
                         : place(deep, is_b, 16 * step + 8 * deeper + lane % 8, side / 8 + later);
    Fragment to;
    if (deep) {
        asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
                     : "=r"(to.part[0]), "=r"(to.part[1]), "=r"(to.part[2]), "=r"(to.part[3])
                     : "r"(ADDRESS(slab + at)) : "memory");
    } else {
        asm volatile("ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16 {%0, %1, %2, %3}, [%4];"
                     : "=r"(to.part[0]), "=r"(to.part[1]), "=r"(to.part[2]), "=r"(to.part[3])
                     : "r"(ADDRESS(slab + at)) : "memory");
    }
    return to;
}

INLINE void accumulate(float *sums, Fragment a, Fragment b, uint later) {
    asm volatile("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32"
                 " {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
                 : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
                 : "r"(a.part[0]), "r"(a.part[1]), "r"(a.part[2]), "r"(a.part[3]),
                   "r"(b.part[2 * later]), "r"(b.part[2 * later + 1]));
}

#else

typedef struct {
    double part[2];
} Fragment;

INLINE Fragment take(FACTOR, local const uint4 *slab, uint side, uint step) {
    const uint lane = get_local_id(0) % 32, along = 4 * step + lane % 4;
    Fragment to;
    UNROLL for (uint later = 0; later < 2; later++) {
        const uint own = side + 8 * later + lane / 4, line = deep ? own : along, at = deep ? along : own;
        asm volatile("ld.shared.f64 %0, [%1];" : "=d"(to.part[later])
                     : "r"(ADDRESS(slab + place(deep, is_b, line, at / 2)) + at % 2 * 8) : "memory");
    }
    return to;
}

INLINE void accumulate(double *sums, Fragment a, Fragment b, uint later) {
    asm volatile("mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64"
                 " {%0, %1, %2, %3}, {%4, %5}, {%6}, {%0, %1, %2, %3};"
                 : "+d"(sums[0]), "+d"(sums[1]), "+d"(sums[2]), "+d"(sums[3])
                 : "d"(a.part[0]), "d"(a.part[1]), "d"(b.part[later]));
}

#endif

typedef struct {
    Fragment a[4], b[OWN_COLUMNS / 16];
} Fragments;

INLINE void take_all(Fragments *to, local const uint4 *a, local const uint4 *b, uint top, uint left, uint step) {
    UNROLL for (uint i = 0; i < 4; i++) to->a[i] = take(A, a, top + 16 * i, step);
    UNROLL for (uint j = 0; j < OWN_COLUMNS / 16; j++) to->b[j] = take(B, b, left + 16 * j, step);
}

INLINE void multiply(T sums[4][OWN_COLUMNS / 8][4], const Fragments *own) {
    UNROLL for (uint i = 0; i < 4; i++) {
        UNROLL for (uint step = 0; step < OWN_COLUMNS / 8; step++) {
            // To and fro, so that each product shares a factor with the one before.
            const uint j = i % 2 ? OWN_COLUMNS / 8 - 1 - step : step;
            accumulate(sums[i][j], own->a[i], own->b[j / 2], j % 2);
        }
    }
}

// Until all slabs have come but the last `count` that were asked for.
#define AWAIT_ALL_BUT(count)                                              \
    do {                                                                  \
        asm volatile("cp.async.wait_group %0;" :: "n"(count) : "memory"); \
        SYNC();                                                           \
    } while (false)

#define A_SLAB(stage) (slabs + (stage) * 4 * ROWS)
#define B_SLAB(stage) (A_SLAB(A_STAGES) + (stage) * 4 * COLUMNS)

KERNEL ops_matmul(MATMUL_PARAMETERS) {
    local uint4 slabs[4 * (A_STAGES * ROWS + B_STAGES * COLUMNS)] __attribute__((aligned(1024)));
    FIND_PART();
    const uint warp = get_local_id(0) / 32, lane = get_local_id(0) % 32;
    const uint top = warp % 2 * 64, left = warp / 2 * OWN_COLUMNS;
    Share a_share, b_share;
    begin(A, &a_share, part.a, a_pitch, part.top, m);
    begin(B, &b_share, part.b, b_pitch, part.left, n);
    UNROLL for (int stage = 0; stage < B_STAGES; stage++) {
        if (stage < A_STAGES) fetch(A, &a_share, A_SLAB(stage), part.depth - stage * DEPTH);
        fetch(B, &b_share, B_SLAB(stage), part.depth - stage * DEPTH);
    }

    // The fragments of each half are read while the half before is multiplied.
    T sums[4][OWN_COLUMNS / 8][4] = {{{0}}};
    Fragments first, second;
    uint a_stage = 0, b_stage = 0;
    AWAIT_ALL_BUT(A_STAGES + B_STAGES - 2);
    take_all(&first, A_SLAB(0), B_SLAB(0), top, left, 0);
    for (int depth = part.depth; depth > 0; depth -= DEPTH) {
        take_all(&second, A_SLAB(a_stage), B_SLAB(b_stage), top, left, 1);
        multiply(sums, &first);
        // Past this barrier the next slabs are there, and nobody reads the present ones.
        AWAIT_ALL_BUT(A_STAGES + B_STAGES - 4);
        fetch(A, &a_share, A_SLAB(a_stage), depth - A_STAGES * DEPTH);
        fetch(B, &b_share, B_SLAB(b_stage), depth - B_STAGES * DEPTH);
        a_stage = a_stage == A_STAGES - 1 ? 0 : a_stage + 1;
        b_stage = b_stage == B_STAGES - 1 ? 0 : b_stage + 1;
        take_all(&first, A_SLAB(a_stage), B_SLAB(b_stage), top, left, 0);
        multiply(sums, &second);
    }
    AWAIT_ALL_BUT(0);

    const bool is_slice = span < k;
#if IS_HALF
    // A lane has only pairs of neighbours, so 16 rows at a time are gathered into chunks in local memory.
    if (!is_slice && (ADDRESS(part.c) / 2 | n) % 8 == 0) {
        local uint4 *rows = slabs + warp * 16 * 8;
        UNROLL for (uint i = 0; i < 4; i++) {
            UNROLL for (uint at = 0; at < 16; at++) {
                const uint j = at / 2, line = at % 2 * 8 + lane / 4;
                const T *pair = sums[i][j] + at % 2 * 2;
                vstorea_half2_rte((float2)(pair[0], pair[1]), lane % 4, (local half *)(rows + line * 8 + (j ^ line % 8)));
            }
            SYNC_WARP();
            UNROLL for (uint at = 0; at < 4; at++) {
                const uint j = lane % 8, line = 4 * at + lane / 8;
                const int row = part.top + top + 16 * i + line, column = part.left + left + 8 * j;
                if (row < m && column < n) {
                    *(global uint4 *)(part.c + (INDEX)row * n + column) = rows[line * 8 + (j ^ line % 8)];
                }
            }
            SYNC_WARP();
        }
        return;
    }
#endif
    UNROLL for (uint i = 0; i < 8; i++) {
        const int row = part.top + top + 8 * i + lane / 4;
        UNROLL for (uint j = 0; j < OWN_COLUMNS / 8; j++) {
            const int column = part.left + left + 8 * j + lane % 4 * 2;
            const INDEX at = (INDEX)row * n + column;
            const T *pair = sums[i / 2][j] + i % 2 * 2;
            UNROLL for (uint next = 0; next < 2; next++) {
                const bool exists = row < m && column + next < n;
                if (exists && is_slice) ((global T *)part.c)[at + next] = pair[next];
                if (exists && !is_slice) PUT(pair[next], at + next, part.c);
            }
        }
    }
}
