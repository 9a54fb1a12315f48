// Running sums of each tile of a row, on top of CARRIES, the same kind of running sums of whole tiles. The
// input is read twice, but no group waits for another and floats always round alike.
//   SUM, PLUS, NOTHING  what is added up, how, and from where. PLUS may also multiply
//   RISES               it adds floats
//
// Sums of floats that are not negative never go down. Inside a tile, each part starts from exactly
// what the part before it ended with. The next tile's carry was added up in another order and may
// have been rounded lower, so it is a ceiling for the sums of a tile without negative values.

#if RISES
#define NO_CEILING INFINITY
#define UNDER(ceiling, sum) ((sum) > (ceiling) ? (ceiling) : (sum))
#else
#define NO_CEILING 0
#define UNDER(ceiling, sum) (sum)
#endif

#define FIND_TILE(number)                                                          \
    const uint at = (number), tiles = (LEN - 1) / TILE + 1;                        \
    const INDEX row = at < tiles ? 0 : at / tiles, tile = at - row * tiles;        \
    const INDEX first = tile * TILE;                                               \
    global const T *carries = (global const T *)CARRIES;                           \
    const SUM carry = tile > 0 ? (SUM)carries[at - INCLUSIVE] : (SUM)NOTHING;      \
    SUM ceiling = RISES && tile + 1 < tiles ? (SUM)carries[at + 1 - INCLUSIVE] : NO_CEILING

INLINE SUM term_at(PARAMETERS, INDEX row, INDEX i) {
    STATES(, term, 1);
    TERM(term, 0, row, i, 0);
    return term_0[0];
}

#if GROUP > 1

STAGE {
    VARIABLES
    local SUM staged[PADDED(TILE)];
    local SUM scratch[SCAN_SCRATCH];
    local int has_negative;
    // Backwards, because the pass that summed the tiles left the last ones in the cache.
    FIND_TILE(get_num_groups(0) - 1 - get_group_id(0));
    const uint id = get_local_id(0), count = clip(first, TILE, LEN);
    if (RISES && id == 0) has_negative = 0;

    // Neighbours load neighbouring elements, then each takes a run of its own from `staged`.
    SUM values[ITEMS];
    // In a whole tile, all loads start from one address and overlap.
    if (count == TILE) {
        UNROLL for (uint k = 0; k < ITEMS; k++) values[k] = term_at(ARGUMENTS, row, first + id + k * GROUP);
    } else {
        UNROLL for (uint k = 0; k < ITEMS; k++) {
            const SUM term = term_at(ARGUMENTS, row, first + min(id + k * GROUP, count - 1));
            values[k] = id + k * GROUP < count ? term : NOTHING;
        }
    }
    UNROLL for (uint k = 0; k < ITEMS; k++) staged[PADDED(id) + k * PADDED(GROUP)] = values[k];
    SYNC();
    SUM total = NOTHING;
    bool falls = false;
    UNROLL for (uint k = 0; k < ITEMS; k++) {
        const SUM next = total PLUS staged[PADDED(id * ITEMS + k)];
        falls |= staged[PADDED(id * ITEMS + k)] < 0;
        values[k] = INCLUSIVE ? next : total;
        total = next;
    }
    if (RISES && falls) atomic_or(&has_negative, 1);
    const Before before = sums_before(total, scratch);
    if (RISES && has_negative) ceiling = NO_CEILING;
    UNROLL for (uint k = 0; k < ITEMS; k++) {
        const SUM sum = carry PLUS (before.runs PLUS (before.neighbours PLUS values[k]));
        staged[PADDED(id * ITEMS + k)] = UNDER(ceiling, sum);
    }
    SYNC();
    UNROLL for (uint k = 0; k < ITEMS; k++) {
        OUTPUTS(1);
        found0_0[0] = staged[PADDED(id) + k * PADDED(GROUP)];
        if (id + k * GROUP < count) {
            COMPUTE(0, row, first + id + k * GROUP, 0);
            STORE(0);
        }
    }
}

#else

// Short runs keep rounding errors small and let the processor overlap their additions.
#define RUN 32

STAGE {
    VARIABLES
    FIND_TILE(get_group_id(0));
    const size_t count = clip(first, TILE, LEN);
    SUM values[TILE];
    int has_negative = 0;
    for (size_t k = 0; k < count; k++) {
        values[k] = term_at(ARGUMENTS, row, first + k);
        has_negative |= values[k] < 0;
    }
    if (has_negative) ceiling = NO_CEILING;
    for (size_t k = count; k % RUN != 0; k++) values[k] = NOTHING;
    SUM before = NOTHING;
    for (size_t run = 0; run < count; run += RUN) {
        SUM total = NOTHING;
        UNROLL for (size_t k = 0; k < RUN; k++) {
            const SUM next = total PLUS values[run + k];
            values[run + k] = before PLUS (INCLUSIVE ? next : total);
            total = next;
        }
        before = before PLUS total;
    }
    for (size_t k = 0; k < count; k++) {
        OUTPUTS(1);
        found0_0[0] = UNDER(ceiling, carry PLUS values[k]);
        COMPUTE(0, row, first + k, 0);
        STORE(0);
    }
}

#endif
