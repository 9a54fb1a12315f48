// out[i] = VALUE(i). Needs an expression, OUT and STORE(value, index, pointer).

KERNEL ops_assign(global OUT *out, INDEX out_at, INDEX n PARAMETERS) {
    const INDEX first = get_group_id(0) * (INDEX)TILE;
    const uint id = get_local_id(0);
    out += out_at + first;
    if (n - first >= TILE) {
        // `out` may be an input too, so loads overlap only if all come before the first store.
        T values[ITEMS];
        UNROLL for (uint k = 0; k < ITEMS; k++) values[k] = VALUE(first + id + k * GROUP);
        UNROLL for (uint k = 0; k < ITEMS; k++) STORE(values[k], id + k * GROUP, out);
    } else {
        for (size_t i = id; i < n - first; i += GROUP) STORE(VALUE(first + i), i, out);
    }
}
