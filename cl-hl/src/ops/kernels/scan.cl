// Running sums of each tile, on top of `carries`, the same kind of running sums of whole tiles.
// Needs an expression, SUM (which is WRAPPING(T)), INCLUSIVE, OUT and STORE.

#if GROUP > 1

KERNEL ops_scan(global OUT *out, ulong out_at, global const T *carries, ulong n PARAMETERS) {
    local SUM staged[PADDED(TILE)];
    local SUM scratch[SCAN_SCRATCH];
    // Backwards, because the pass that summed the tiles left the last ones in the cache.
    const size_t tile = get_num_groups(0) - 1 - get_group_id(0);
    const ulong first = tile * (ulong)TILE;
    const uint id = get_local_id(0), count = clip(first, TILE, n);
    const SUM carry = tile > 0 ? carries[tile - INCLUSIVE] : 0;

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
    UNROLL for (uint k = 0; k < ITEMS; k++) {
        const SUM next = total + staged[PADDED(id * ITEMS + k)];
        values[k] = INCLUSIVE ? next : total;
        total = next;
    }
    const SUM before = sum_before(total, scratch);
    UNROLL for (uint k = 0; k < ITEMS; k++) {
        staged[PADDED(id * ITEMS + k)] = carry + (before + values[k]);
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

KERNEL ops_scan(global OUT *out, ulong out_at, global const T *carries, ulong n PARAMETERS) {
    const size_t tile = get_group_id(0);
    const ulong first = tile * (ulong)TILE;
    const size_t count = clip(first, TILE, n);
    const SUM carry = tile > 0 ? carries[tile - INCLUSIVE] : 0;
    SUM values[TILE];
    for (size_t k = 0; k < count; k++) values[k] = VALUE(first + k);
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
    for (size_t k = 0; k < count; k++) STORE((T)(carry + values[k]), k, out);
}

#endif
