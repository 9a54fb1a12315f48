// out[tile] = the tile's values, combined in a balanced tree whose shape depends on nothing but
// the tile size. Needs an expression, combine(a, b) and IDENTITY.

#if GROUP > 1

KERNEL ops_reduce(global T *out, INDEX n PARAMETERS) {
    local T shared[GROUP];
    const INDEX first = get_group_id(0) * (INDEX)TILE;
    const uint id = get_local_id(0);
    T values[ITEMS];
    if (n - first >= TILE) {
        UNROLL for (uint k = 0; k < ITEMS; k++) values[k] = VALUE(first + id + k * GROUP);
    } else {
        UNROLL for (uint k = 0; k < ITEMS; k++) {
            const INDEX i = first + id + k * GROUP;
            values[k] = i < n ? VALUE(i) : IDENTITY;
        }
    }
    UNROLL for (uint width = ITEMS / 2; width > 0; width /= 2) {
        UNROLL for (uint k = 0; k < ITEMS / 2; k++) {
            if (k < width) values[k] = combine(values[k], values[k + width]);
        }
    }
    shared[id] = values[0];
    UNROLL for (uint width = GROUP / 2; width > 0; width /= 2) {
        SYNC();
        if (id < width) shared[id] = combine(shared[id], shared[id + width]);
    }
    if (id == 0) out[get_group_id(0)] = shared[0];
}

#else

// Folding an array onto its first quarter keeps the tree and still vectorises. TILE is a power of 4.
KERNEL ops_reduce(global T *out, INDEX n PARAMETERS) {
    const INDEX first = get_group_id(0) * (INDEX)TILE;
    T values[TILE];
    const size_t count = clip(first, TILE, n);
    for (size_t k = 0; k < count; k++) values[k] = VALUE(first + k);
    for (size_t k = count; k < TILE; k++) values[k] = IDENTITY;
    UNROLL for (size_t width = TILE / 4; width > 0; width /= 4) {
        for (size_t k = 0; k < width; k++) {
            values[k] = combine(combine(values[k], values[k + width]),
                                combine(values[k + 2 * width], values[k + 3 * width]));
        }
    }
    out[get_group_id(0)] = values[0];
}

#endif
