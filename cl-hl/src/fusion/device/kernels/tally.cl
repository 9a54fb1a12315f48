// A group adds SPAN elements into ROWS bins of its own, which end up in its row of TALLIES.
//   CAPACITY  the most bins in local memory, or 0 for a core that adds in that row itself

STAGE {
    global T *tallies = (global T *)TALLIES + get_group_id(0) * ROWS;
    const INDEX first = (INDEX)get_group_id(0) * SPAN, last = min(first + SPAN, LEN) - 1;
    const uint id = get_local_id(0);
#if CAPACITY > 0
    local T bins[CAPACITY];
#else
    global T *bins = tallies;
#endif
    for (uint bin = id; bin < ROWS; bin += GROUP) bins[bin] = 0;
    if (CAPACITY > 0) SYNC();
    for (INDEX chunk = first; chunk <= last; chunk += TILE) {
        OUTPUTS(ITEMS);
        UNROLL for (uint k = 0; k < ITEMS; k++) COMPUTE(k, 0, min(chunk + id + k * GROUP, last), 0);
        UNROLL for (uint k = 0; k < ITEMS; k++) {
            if (chunk + id + k * GROUP <= last) STORE(k);
        }
    }
#if CAPACITY > 0
    SYNC();
    for (uint bin = id; bin < ROWS; bin += GROUP) tallies[bin] = bins[bin];
#endif
}
