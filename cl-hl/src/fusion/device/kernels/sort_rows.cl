// A group sorts TILE unsigned keys in local memory, by Batcher's bitonic network. Each row is filled up to
// 2^SHARE keys. The place that a key came from breaks ties, which keeps equal keys and the filling in order.

#if GROUP > 1
#define HELD local
#define STEP() SYNC()
#define FOR_PAIRS UNROLL for (uint k = 0, pair = id; k < ITEMS / 2; k++, pair += GROUP) if (pair < count / 2)
#else
#define HELD
#define STEP()
#define FOR_PAIRS for (uint pair = 0; pair < count / 2; pair++)
#endif

STAGE {
    VARIABLES
    HELD T keys[TILE];
    HELD ushort places[TILE];
    const uint id = get_local_id(0), width = 1u << SHARE;
    const INDEX top = (INDEX)get_group_id(0) * (TILE >> SHARE);
    const uint count = clip(top, TILE >> SHARE, ROWS) << SHARE;
    for (uint at = id; at < count; at += GROUP) {
        const INDEX i = at & (width - 1);
        STATES(, term, 1);
        CLEAR(term, 0);
        if (i < LEN) TERM(term, 0, top + (at >> SHARE), i, 0);
        keys[at] = term_0[0];
        places[at] = i;
    }
    // Runs of `run` keys are merged. The first step of a merge compares mirror images.
    for (uint run = 2, gap = 1, step = SHARE * (SHARE + 1) / 2; step > 0; step--) {
        STEP();
        const uint flip = 2 * gap == run ? run - 1 : gap;
        FOR_PAIRS {
            const uint low = 2 * pair - (pair & (gap - 1)), high = low ^ flip;
            const T a = keys[low], b = keys[high];
            const ushort from_a = places[low], from_b = places[high];
            const bool swaps = (a > b) | ((a == b) & (from_a > from_b));
            keys[low] = swaps ? b : a, places[low] = swaps ? from_b : from_a;
            keys[high] = swaps ? a : b, places[high] = swaps ? from_a : from_b;
        }
        const bool is_merged = gap == 1;
        gap = is_merged ? run : gap / 2;
        run = is_merged ? 2 * run : run;
    }
    STEP();
    for (uint at = id; at < count; at += GROUP) {
        if ((at & (width - 1)) < LEN) {
            OUTPUTS(1);
            found0_0[0] = keys[at];
            found0_1[0] = places[at];
            COMPUTE(0, top + (at >> SHARE), at & (width - 1), 0);
            STORE(0);
        }
    }
}
