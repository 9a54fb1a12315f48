// One core folds SHARE rows, or a slice of SPAN elements of each. It takes ITEMS terms at a time. Folding
// those onto their first half makes a tree, and still vectorises.
//   KEEPS    values that several passes need are kept for the whole row
//   SPREADS  there is an output for each element, and not one for each row

STAGE {
    VARIABLES
    const INDEX group = get_group_id(0), blocks = (ROWS - 1) / SHARE + 1, slice = group / blocks;
    const INDEX top = group % blocks * SHARE, bottom = top + clip(top, SHARE, ROWS);
    const INDEX first = slice * SPAN, end = min(first + SPAN, LEN);
    for (INDEX row = top; row < bottom; row++) {
// Each pass
        CLEAR(FOUND, 0);
        for (INDEX chunk = first; chunk < end; chunk += ITEMS) {
            STATES(, terms, ITEMS);
            size_t count = clip(chunk, ITEMS, end);
            for (size_t k = 0; k < count; k++) TERM(terms, k, row, chunk + k, chunk + k);
            if (count == ITEMS) {
                // With constant bounds the compiler sees that the halves lie apart.
                UNROLL for (size_t width = ITEMS / 2; width >= 4; width /= 2) {
                    for (size_t k = 0; k < width; k++) COMBINE(terms, k, terms, k + width);
                }
                count = 4;
            }
            while (count > 1) {
                const size_t pairs = count / 2;
                count -= pairs;
                for (size_t k = 0; k < pairs; k++) COMBINE(terms, k, terms, k + count);
            }
            COMBINE(FOUND, 0, terms, 0);
        }
// Each pass
        OUTPUTS(1);
#if SPREADS
        for (INDEX i = 0; i < end; i++) {
            COMPUTE(0, row, i, i);
            STORE(0);
        }
#else
        COMPUTE(0, row, slice, 0);
        STORE(0);
#endif
    }
}
