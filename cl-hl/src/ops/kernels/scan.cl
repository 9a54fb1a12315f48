// Running sums of each tile, on top of `carries`, the same kind of running sums of whole tiles.
// Needs an expression, SUM (which is WRAPPING(T)), IS_FLOAT, INCLUSIVE, OUT and STORE.
//
// Sums of floats that are not negative never go down. Inside a tile, each part starts from exactly
// what the part before it ended with. The next tile's carry was added up in another order and may
// have been rounded lower, so it is a ceiling for the sums of a tile without negative values.

#define CEILING(tile) \
    (IS_FLOAT && (tile) + 1 < get_num_groups(0) ? (SUM)carries[(tile) + 1 - INCLUSIVE] : NO_CEILING)

#if IS_FLOAT
#define NO_CEILING INFINITY
#define UNDER(ceiling, sum) ((sum) > (ceiling) ? (ceiling) : (sum))
#else
#define NO_CEILING 0
#define UNDER(ceiling, sum) (sum)
#endif

#if GROUP > 1

KERNEL ops_scan(global OUT *out, INDEX out_at, global const T *carries, INDEX n PARAMETERS) {
    local SUM staged[PADDED(TILE)];
    local SUM scratch[SCAN_SCRATCH];
    local int has_negative;
    // Backwards, because the pass that summed the tiles left the last ones in the cache.
    const size_t tile = get_num_groups(0) - 1 - get_group_id(0);
    const INDEX first = tile * (INDEX)TILE;
    const uint id = get_local_id(0), count = clip(first, TILE, n);
    const SUM carry = tile > 0 ? carries[tile - INCLUSIVE] : 0;
    SUM ceiling = CEILING(tile);
    if (IS_FLOAT && id == 0) has_negative = 0;

    // Neighbours load neighbouring elements, then each takes a run of its own from `staged`.
    SUM values[ITEMS];
    if (count == TILE) {
        UNROLL for (uint k = 0; k < ITEMS; k++) values[k] = VALUE(first + id + k * GROUP);
    } else {
        UNROLL for (uint k = 0; k < ITEMS; k++) {
            values[k] = id + k * GROUP < count ? VALUE(first + id + k * GROUP) : 0;
        }
    }
    UNROLL for (uint k = 0; k < ITEMS; k++) staged[PADDED(id) + k * PADDED(GROUP)] = values[k];
    SYNC();
    SUM total = 0;
    bool falls = false;
    UNROLL for (uint k = 0; k < ITEMS; k++) {
        const SUM next = total + staged[PADDED(id * ITEMS + k)];
        falls |= staged[PADDED(id * ITEMS + k)] < 0;
        values[k] = INCLUSIVE ? next : total;
        total = next;
    }
    if (IS_FLOAT && falls) atomic_or(&has_negative, 1);
    const Before before = sums_before(total, scratch);
    if (IS_FLOAT && has_negative) ceiling = NO_CEILING;
    UNROLL for (uint k = 0; k < ITEMS; k++) {
        const SUM sum = carry + (before.runs + (before.neighbours + values[k]));
        staged[PADDED(id * ITEMS + k)] = UNDER(ceiling, sum);
    }
    SYNC();
    out += out_at + first + id;
    UNROLL for (uint k = 0; k < ITEMS; k++) {
        const T sum = staged[PADDED(id) + k * PADDED(GROUP)];
        if (id + k * GROUP < count) STORE(sum, k * GROUP, out);
    }
}

#else

// Short runs keep rounding errors small and let the processor overlap their additions.
#define RUN 32

KERNEL ops_scan(global OUT *out, INDEX out_at, global const T *carries, INDEX n PARAMETERS) {
    const size_t tile = get_group_id(0);
    const INDEX first = tile * (INDEX)TILE;
    const size_t count = clip(first, TILE, n);
    const SUM carry = tile > 0 ? carries[tile - INCLUSIVE] : 0;
    SUM values[TILE];
    int has_negative = 0;
    for (size_t k = 0; k < count; k++) {
        values[k] = VALUE(first + k);
        has_negative |= values[k] < 0;
    }
    const SUM ceiling = has_negative ? NO_CEILING : CEILING(tile);
    for (size_t k = count; k % RUN != 0; k++) values[k] = 0;
    SUM before = 0;
    for (size_t run = 0; run < count; run += RUN) {
        SUM total = 0;
        UNROLL for (size_t k = 0; k < RUN; k++) {
            const SUM next = total + values[run + k];
            values[run + k] = before + (INCLUSIVE ? next : total);
            total = next;
        }
        before += total;
    }
    out += out_at + first;
    for (size_t k = 0; k < count; k++) STORE((T)UNDER(ceiling, carry + values[k]), k, out);
}

#endif
