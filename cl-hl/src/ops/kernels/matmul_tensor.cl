// The product on NVIDIA's tensor cores, for halves and for doubles, in inline PTX. A group makes a tile of
// 128 x 128, and each of its warps 64 x OWN_COLUMNS of that. Slabs that are 64 bytes deep are copied
// into a ring of STAGES in local memory, without passing through registers. They move in chunks of 16
// bytes, so every line of a factor starts and ends at a multiple of that.

#define PER_CHUNK (DEPTH / 4)
#define SLAB_CHUNKS 512
// A third would not fit into local memory.
#define STAGES 2
#define FOR_LOADS(q) UNROLL for (int q = 0; q < SLAB_CHUNKS / GROUP; q++)
#define PER_LINE (deep ? 4 : 128 / PER_CHUNK)
#define LINE(q) ((int)get_local_id(0) / PER_LINE + (q) * (GROUP / PER_LINE))
#define CHUNK ((int)get_local_id(0) % PER_LINE)
#define ADDRESS(pointer) ((uint)(size_t)(pointer))

// Where a chunk lies in its slab. The chunks of each line are shuffled, so that those which a warp reads at
// once lie in different banks.
INLINE uint place(const bool deep, uint line, uint chunk) {
    const uint shuffle = deep ? (IS_HALF ? line / 2 % 4 : 0) : line & (IS_HALF ? 7 : 6);
    return line * PER_LINE + (chunk ^ shuffle);
}

typedef struct {
    global const ELEMENT *from[SLAB_CHUNKS / GROUP];
    INDEX step;
} Share;

// The tile starts at `first` of `count` rows or columns. Past the edge any valid address will do, since
// those sums are never stored.
INLINE void begin(const bool deep, Share *share, global const ELEMENT *start, INDEX pitch, int first, int count) {
    const int along = CHUNK * PER_CHUNK, side = first + along < count ? first + along : 0;
    FOR_LOADS(q) {
        share->from[q] = start + (deep ? min(first + LINE(q), count - 1) * pitch + along : LINE(q) * pitch + side);
    }
    share->step = deep ? DEPTH : DEPTH * pitch;
}

// Starts the copy of the next slab. `depth` steps along k are left, and what lies past them is zero.
INLINE void fetch(const bool deep, Share *share, local uint4 *slab, int depth) {
    FOR_LOADS(q) {
        const uint bytes = (deep ? CHUNK * PER_CHUNK : LINE(q)) < depth ? 16 : 0;
        asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;"
                     :: "r"(ADDRESS(slab + place(deep, LINE(q), CHUNK))), "l"(share->from[q]), "r"(bytes) : "memory");
        share->from[q] += share->step;
    }
}

// A fragment is a warp's hold on 16 rows of a or columns of b, 32 or 64 bytes deep. Its even registers have
// the first 8 of them.
#if IS_HALF

#define FRAGMENT uint
#define STEPS 2

INLINE void take(const bool deep, uint *to, local const uint4 *slab, uint side, uint step) {
    const uint lane = get_local_id(0) % 32, later = lane / 8 % 2, deeper = lane / 16;
    if (deep) {
        asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
                     : "=r"(to[0]), "=r"(to[1]), "=r"(to[2]), "=r"(to[3])
                     : "r"(ADDRESS(slab + place(deep, side + 8 * later + lane % 8, 2 * step + deeper))) : "memory");
    } else {
        asm volatile("ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16 {%0, %1, %2, %3}, [%4];"
                     : "=r"(to[0]), "=r"(to[1]), "=r"(to[2]), "=r"(to[3])
                     : "r"(ADDRESS(slab + place(deep, 16 * step + 8 * deeper + lane % 8, side / 8 + later))) : "memory");
    }
}

INLINE void accumulate(float *sums, const uint *a, const uint *b) {
    asm volatile("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32"
                 " {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
                 : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
                 : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b[0]), "r"(b[2]));
}

#else

#define FRAGMENT double
#define STEPS 1

// The instruction pairs step t along k with step t + 4. Both factors give it two neighbours instead, which
// changes only the order of the sum.
INLINE void take(const bool deep, double *to, local const uint4 *slab, uint side, uint step) {
    const uint lane = get_local_id(0) % 32, pair = lane % 4;
    UNROLL for (uint later = 0; later < 2; later++) {
        const uint own = side + 8 * later + lane / 4;
        if (deep) {
            const double2 both = as_double2(slab[place(deep, own, pair)]);
            to[later] = both.x, to[later + 2] = both.y;
        } else {
            to[later] = ((local const double *)(slab + place(deep, 2 * pair, own / 2)))[own % 2];
            to[later + 2] = ((local const double *)(slab + place(deep, 2 * pair + 1, own / 2)))[own % 2];
        }
    }
}

INLINE void accumulate(double *sums, const double *a, const double *b) {
    asm volatile("mma.sync.aligned.m16n8k8.row.col.f64.f64.f64.f64"
                 " {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
                 : "+d"(sums[0]), "+d"(sums[1]), "+d"(sums[2]), "+d"(sums[3])
                 : "d"(a[0]), "d"(a[1]), "d"(a[2]), "d"(a[3]), "d"(b[0]), "d"(b[2]));
}

#endif

#define FETCH(stage, depth)                                                         \
    do {                                                                            \
        fetch(A_IS_DEEP, &a_share, slabs + 2 * (stage) * SLAB_CHUNKS, depth);       \
        fetch(B_IS_DEEP, &b_share, slabs + (2 * (stage) + 1) * SLAB_CHUNKS, depth); \
        asm volatile("cp.async.commit_group;" ::: "memory");                        \
    } while (false)

KERNEL ops_matmul(MATMUL_PARAMETERS) {
    local uint4 slabs[2 * STAGES * SLAB_CHUNKS] __attribute__((aligned(1024)));
    const Part part = MY_PART();
    const uint warp = get_local_id(0) / 32, lane = get_local_id(0) % 32;
    const uint top = warp % 2 * 64, left = warp / 2 * OWN_COLUMNS;
    Share a_share, b_share;
    begin(A_IS_DEEP, &a_share, part.a, a_pitch, part.top, m);
    begin(B_IS_DEEP, &b_share, part.b, b_pitch, part.left, n);
    UNROLL for (int stage = 0; stage < STAGES; stage++) FETCH(stage, part.depth - stage * DEPTH);

    T sums[4][OWN_COLUMNS / 8][4] = {{{0}}};
    for (int depth = part.depth, stage = 0; depth > 0; depth -= DEPTH) {
        asm volatile("cp.async.wait_group %0;" :: "n"(STAGES - 1) : "memory");
        SYNC();
        local const uint4 *slab = slabs + 2 * stage * SLAB_CHUNKS;
        FRAGMENT a_own[STEPS][4][4], b_own[STEPS][OWN_COLUMNS / 16][4];
        UNROLL for (uint step = 0; step < STEPS; step++) {
            UNROLL for (uint i = 0; i < 4; i++) take(A_IS_DEEP, a_own[step][i], slab, top + 16 * i, step);
            UNROLL for (uint j = 0; j < OWN_COLUMNS / 16; j++) {
                take(B_IS_DEEP, b_own[step][j], slab + SLAB_CHUNKS, left + 16 * j, step);
            }
        }
        UNROLL for (uint step = 0; step < STEPS; step++) {
            UNROLL for (uint i = 0; i < 4; i++) {
                // The fragments are in registers by now, so their stage can take another slab.
                if (step == 0 && i == 2) {
                    SYNC();
                    FETCH(stage, depth - STAGES * DEPTH);
                }
                UNROLL for (uint j = 0; j < OWN_COLUMNS / 8; j++) {
                    accumulate(sums[i][j], a_own[step][i], b_own[step][j / 2] + j % 2);
                }
            }
        }
        stage = stage == STAGES - 1 ? 0 : stage + 1;
    }
    asm volatile("cp.async.wait_all;" ::: "memory");

    const bool is_slice = span < k, has_pairs = IS_HALF && !is_slice && (ADDRESS(part.c) / 2 | n) % 2 == 0;
    UNROLL for (uint i = 0; i < 8; i++) {
        const int row = part.top + top + 8 * i + lane / 4;
        UNROLL for (uint j = 0; j < OWN_COLUMNS / 8; j++) {
            const int column = part.left + left + 8 * j + lane % 4 * 2;
            const INDEX at = (INDEX)row * n + column;
            const T *pair = sums[i / 2][j] + i % 2 * 2;
            if (row >= m || column >= n) continue;
#if IS_HALF
            if (has_pairs) {
                vstorea_half2_rte((float2)(pair[0], pair[1]), 0, (global half *)(part.c + at));
                continue;
            }
#endif
            UNROLL for (uint next = 0; next < 2; next++) {
                if (column + next < n && is_slice) ((global T *)part.c)[at + next] = pair[next];
                if (column + next < n && !is_slice) PUT(pair[next], at + next, part.c);
            }
        }
    }
}
