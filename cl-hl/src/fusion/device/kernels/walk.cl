// A work item goes along ITEMS rows at once, or along a slice of SPAN elements of each. With INCLUSIVE
// defined it is a scan, which has outputs for every state, and otherwise only for the last.

#define FINISH(k, i)                  \
    do {                              \
        OUTPUTS(1);                   \
        COPY(FOUND, 0, totals, k);    \
        COMPUTE(0, top + (k), i, 0);  \
        STORE(0);                     \
    } while (false)

STAGE {
    VARIABLES
    const INDEX group = get_group_id(0), blocks = (ROWS - 1) / TILE + 1, slice = group / blocks;
    const INDEX top = group % blocks * TILE + get_local_id(0) * ITEMS;
    const INDEX first = slice * SPAN, end = min(first + SPAN, LEN);
    if (top >= ROWS) return;
    const size_t count = ITEMS == 1 ? 1 : clip(top, ITEMS, ROWS);
    STATES(, totals, ITEMS);
    for (size_t k = 0; k < count; k++) CLEAR(totals, k);
    for (INDEX i = first; i < end; i++) {
        for (size_t k = 0; k < count; k++) {
            STATES(, term, 1);
            TERM(term, 0, top + k, i, 0);
#if defined(INCLUSIVE) && !INCLUSIVE
            FINISH(k, i);
#endif
            COMBINE(totals, k, term, 0);
#if defined(INCLUSIVE) && INCLUSIVE
            FINISH(k, i);
#endif
        }
    }
#ifndef INCLUSIVE
    for (size_t k = 0; k < count; k++) FINISH(k, slice);
#endif
}
