// Computes and stores each element of one row.

STAGE {
    const INDEX first = (INDEX)get_group_id(0) * TILE;
    const uint id = get_local_id(0);
    OUTPUTS(ITEMS);
    if (LEN - first >= TILE) {
        // An output may be an input too, so loads overlap only if all come before the first store.
        UNROLL for (uint k = 0; k < ITEMS; k++) COMPUTE(k, 0, first + id + k * GROUP, 0);
        UNROLL for (uint k = 0; k < ITEMS; k++) STORE(k);
    } else {
        for (INDEX i = id; i < LEN - first; i += GROUP) {
            COMPUTE(0, 0, first + i, 0);
            STORE(0);
        }
    }
}
