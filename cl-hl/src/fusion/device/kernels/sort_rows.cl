// A group sorts TILE unsigned keys in local memory, by Batcher's bitonic network. Each row is filled up to
// 2^SHARE keys, at least four. With HAS_PLACES, the place that a key came from moves with it and breaks
// ties, which keeps equal keys and the filling in order.

#if GROUP > 1
#define HELD local
#define ROUND() SYNC()
#define FOR_QUADS UNROLL for (uint k = 0, quad = id; k < ITEMS / 4; k++, quad += GROUP) if (quad < count / 4)
#else
#define HELD
#define ROUND()
#define FOR_QUADS for (uint quad = 0; quad < count / 4; quad++)
#endif

// Where a key is kept. With any gap, 32 neighbouring work items reach 32 different banks. The slot of
// `a ^ b` is the `^` of their slots.
#define SLOT(at) (GROUP > 1 ? (at) ^ ((at) & 32 ? 21 : 0) ^ ((at) & 64 ? 26 : 0) : (at))

#define LOAD_KEY(slot, key, from) ((key) = keys[slot], (from) = HAS_PLACES ? places[slot] : 0)
#define STORE_KEY(slot, key, from)             \
    do {                                       \
        keys[slot] = (key);                    \
        if (HAS_PLACES) places[slot] = (from); \
    } while (false)

INLINE void order(T *key, ushort *from, uint low, uint high) {
    const T a = key[low], b = key[high];
    if (!HAS_PLACES) {
        key[low] = min(a, b), key[high] = max(a, b);
        return;
    }
    const ushort from_a = from[low], from_b = from[high];
    const bool swaps = (a > b) | ((a == b) & (from_a > from_b));
    key[low] = swaps ? b : a, from[low] = swaps ? from_b : from_a;
    key[high] = swaps ? a : b, from[high] = swaps ? from_a : from_b;
}

STAGE {
    VARIABLES
    HELD T keys[TILE];
    HELD ushort places[HAS_PLACES ? TILE : 1];
    const uint id = get_local_id(0), width = 1u << SHARE;
    const INDEX top = (INDEX)get_group_id(0) * (TILE >> SHARE);
    const uint count = clip(top, TILE >> SHARE, ROWS) << SHARE;
    for (uint at = id; at < count; at += GROUP) {
        const INDEX i = at & (width - 1);
        STATES(, term, 1);
        CLEAR(term, 0);
        if (i < LEN) TERM(term, 0, top + (at >> SHARE), i, 0);
        STORE_KEY(SLOT(at), term_0[0], i);
    }
    // Runs of `run` keys are merged. A round takes two steps on four keys at once, with twice the gap and
    // then with the gap. The first step of a merge compares mirror images. A spare step does no harm.
    for (uint run = 2, gap = 1, round = (SHARE + 1) * (SHARE + 1) / 4; round > 0; round--) {
        ROUND();
        const bool mirrors = 4 * gap == run;
        const uint near = SLOT(gap), far = SLOT(mirrors ? run - 1 : 2 * gap), turn = mirrors ? near : 0;
        FOR_QUADS {
            const uint first = 4 * quad - 3 * (quad & (gap - 1)), slot = SLOT(first);
            uint at[4] = {slot, slot ^ near, slot ^ far, slot ^ far ^ near};
            T key[4];
            ushort from[4];
            UNROLL for (uint j = 0; j < 4; j++) LOAD_KEY(at[j], key[j], from[j]);
            order(key, from, 0, 2), order(key, from, 1, 3);
            order(key, from, 0, 1), order(key, from, 2, 3);
            at[2] ^= turn, at[3] ^= turn;
            UNROLL for (uint j = 0; j < 4; j++) STORE_KEY(at[j], key[j], from[j]);
        }
        const bool is_merged = gap == 1;
        gap = is_merged ? run / 2 : max(gap / 4, 1u);
        run = is_merged ? 2 * run : run;
    }
    ROUND();
    for (uint at = id; at < count; at += GROUP) {
        if ((at & (width - 1)) < LEN) {
            OUTPUTS(1);
            LOAD_KEY(SLOT(at), found0_0[0], found0_1[0]);
            COMPUTE(0, top + (at >> SHARE), at & (width - 1), 0);
            STORE(0);
        }
    }
}
