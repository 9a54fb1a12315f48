// Folds rows, or a slice of SPAN elements of each. 2^SHARE work items share a row, and are its lanes. Each
// takes ITEMS terms at a time, and combines them in a tree. The order depends on nothing but the sizes.
//   MOST_LANES  the most that SHARE can make
//   ONE_ROW     all work items of a group share a row, whatever SHARE is
//   ACROSS      neighbouring work items take neighbouring rows, and not neighbours in a row
//   KEEPS       a row is one chunk, and values that several passes need stay in registers
//   REPEATS     every lane needs what a pass has found
//   SPREADS     there is an output for each element, and not one for each row

#define LANE_BITS (ONE_ROW ? 31 - clz((uint)GROUP) : SHARE)

#if KEEPS
#define FOR_CHUNKS const INDEX chunk = 0;
#else
#define FOR_CHUNKS for (INDEX chunk = first; chunk <= last; chunk += lanes * ITEMS)
#endif

#define FOR_ITEMS UNROLL for (uint k = 0; k < ITEMS; k++)
#define PLACE (chunk + lane + k * lanes)
#define IS_WHOLE (last - chunk >= lanes * ITEMS - 1)

// Each of the first `width` lanes takes in those up to `limit`. A lane leaves its state just once, when it
// is done, so no slot is written while it is read.
#define MERGE(width, limit)                                               \
    if (MOST_LANES > (width)) {                                           \
        if (lane >= (width) && lane < (limit)) COPY(SHARED, id, FOUND, 0);\
        SYNC();                                                           \
        if (lane < (width)) {                                             \
            UNROLL for (uint j = (width); j < (limit); j += (width)) {    \
                if (j < lanes) COMBINE(FOUND, 0, SHARED, id + j * apart); \
            }                                                             \
        }                                                                 \
    }

STAGE {
    VARIABLES
    const uint id = get_local_id(0), group = get_group_id(0);
    const uint lanes = 1u << LANE_BITS, row_bits = 31 - clz((uint)GROUP) - LANE_BITS;
    const uint lane = ACROSS ? id >> row_bits : id & (lanes - 1), apart = ACROSS ? 1u << row_bits : 1;
    const uint own = ACROSS ? id & (apart - 1) : id >> LANE_BITS;
    const uint blocks = ((ROWS - 1) >> row_bits) + 1, slice = group < blocks ? 0 : group / blocks;
    // Work items past the end do the last row again, so that they reach every barrier.
    const INDEX wanted = ((INDEX)(group - slice * blocks) << row_bits) + own, row = min(wanted, ROWS - 1);
    const INDEX first = slice * SPAN, last = min(first + SPAN, LEN) - 1;
// Each pass
    CLEAR(FOUND, 0);
    {
        FOR_CHUNKS {
            STATES(, terms, ITEMS);
            if (IS_WHOLE) {
                FOR_ITEMS TERM(terms, k, row, PLACE, k);
            } else {
                FOR_ITEMS {
                    CLEAR(terms, k);
                    if (PLACE <= last) TERM(terms, k, row, PLACE, k);
                }
            }
            UNROLL for (uint width = 1; width < ITEMS; width *= 2) {
                UNROLL for (uint k = 0; k < ITEMS; k += 2) {
                    if (k % (2 * width) == 0) COMBINE(terms, k, terms, k + width);
                }
            }
            COMBINE(FOUND, 0, terms, 0);
        }
    }
    MERGE(64, MOST_LANES)
    MERGE(8, 64)
    MERGE(1, 8)
#if REPEATS
    if (lane == 0) COPY(SHARED, id, FOUND, 0);
    SYNC();
    COPY(FOUND, 0, SHARED, id - lane * apart);
#endif
// Each pass
    OUTPUTS(1);
#if SPREADS
    FOR_CHUNKS {
        if (IS_WHOLE && wanted == row) {
            FOR_ITEMS {
                COMPUTE(0, row, PLACE, k);
                STORE(0);
            }
        } else {
            FOR_ITEMS {
                if (PLACE <= last && wanted == row) {
                    COMPUTE(0, row, PLACE, k);
                    STORE(0);
                }
            }
        }
    }
#else
    if (lane == 0 && wanted == row) {
        COMPUTE(0, row, slice, 0);
        STORE(0);
    }
#endif
}
