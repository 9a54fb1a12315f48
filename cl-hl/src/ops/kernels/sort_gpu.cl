// A group sorts its tile in local memory, so that keys with one digit leave it side by side.
// It works in teams of 32, each on its own run of the tile.

#define TEAMS (GROUP / 32)

// The digits are shared out in order. In a large group some work-items get none.
#define OWN_DIGITS ((DIGITS + GROUP - 1) / GROUP)
#define FOR_OWN_DIGITS(j, digit) \
    UNROLL for (uint j = 0, digit = id * OWN_DIGITS; j < OWN_DIGITS; j++, digit++) if (digit < DIGITS)

// Each tile has counts of its own, so that no work-item waits between tiles.
KERNEL ops_count_digits(COUNT_PARAMETERS) {
    local uint seen[LONGEST_RUN * DIGITS];
    const uint id = get_local_id(0);
    for (uint i = id; i < run * DIGITS; i += GROUP) seen[i] = 0;
    SYNC();
    FOR_TILES_OF_RUN(tile) {
        const INDEX first = tile * (INDEX)TILE;
        const uint count = clip(first, TILE, n);
        global const KEY *keys = (global const KEY *)key_bits + keys_at + first;
        local uint *in_tile = seen + (tile - get_group_id(0) * run) * DIGITS;
        if (count == TILE) {
            KEY own[ITEMS];
            UNROLL for (uint k = 0; k < ITEMS; k++) own[k] = (keys + id)[k * GROUP];
            UNROLL for (uint k = 0; k < ITEMS; k++) atomic_inc(&in_tile[digit_of(own[k], shift)]);
        } else {
            for (uint i = id; i < count; i += GROUP) atomic_inc(&in_tile[digit_of(keys[i], shift)]);
        }
    }
    SYNC();
    FOR_OWN_DIGITS(j, digit) {
        uint total = 0;
        FOR_TILES_OF_RUN(tile) {
            earlier[tile * (INDEX)DIGITS + digit] = total;
            total += seen[(tile - get_group_id(0) * run) * DIGITS + digit];
        }
        counts[digit * get_num_groups(0) + get_group_id(0)] = total;
    }
}

#if NVIDIA_WARPS

// A team is a warp, which can vote and need not wait for the rest of the group.
#define SYNC_TEAM() asm volatile("bar.warp.sync 0xffffffff;" ::: "memory")

// The members of the team that hold this digit, a bit each. Eight votes beat `match.any`.
INLINE uint holders_of(uint digit, uint me, local uint *holders) {
    uint peers = ~0u;
    UNROLL for (uint bit = 1; bit < DIGITS; bit *= 2) {
        uint alike;
        asm volatile("{ .reg .pred set;"
                     "  setp.ne.u32 set, %1, 0;"
                     "  vote.sync.ballot.b32 %0, set, 0xffffffff;"
                     "  @!set not.b32 %0, %0; }"
                     : "=r"(alike) : "r"(digit & bit));
        peers &= alike;
    }
    return peers;
}

#else

#define SYNC_TEAM() SYNC()

// The members of the team that hold this digit, a bit each. `holders` must be all zero.
INLINE uint holders_of(uint digit, uint me, local uint *holders) {
    atomic_or(&holders[digit], me);
    SYNC_TEAM();
    return holders[digit];
}

#endif

// How many keys with this digit the team has met before this one. Every member must call it.
INLINE uint rank_in_team(uint digit, local ushort *seen, local uint *holders) {
    const uint me = 1u << get_local_id(0) % 32;
    const uint peers = holders_of(digit, me, holders);
    const uint rank = seen[digit] + popcount(peers & (me - 1));
    SYNC_TEAM();
    const bool last_peer = peers / 2 < me;
    if (last_peer) {
        seen[digit] = rank + 1;
        if (!NVIDIA_WARPS) holders[digit] = 0;
    }
    SYNC_TEAM();
    return rank;
}

KERNEL ops_scatter(SCATTER_PARAMETERS) {
    local ushort seen[TEAMS][DIGITS];
    local uint moved_by[DIGITS];
    local uint scratch[SCAN_SCRATCH];
    local union {
        uint holders[TEAMS][DIGITS];
        KEY staged[TILE];
    } shared;
    const INDEX first = get_group_id(0) * (INDEX)TILE;
    const uint id = get_local_id(0), team = id / 32, lane = id % 32, count = clip(first, TILE, n);
    const uint mine = team * 32 * ITEMS + lane;
    global const KEY *keys = (global const KEY *)key_bits + keys_at + first + mine;
    global KEY *keys_out = (global KEY *)key_bits_out + keys_out_at;
    uint start_in_all[OWN_DIGITS] = {0};
    FOR_OWN_DIGITS(j, digit) start_in_all[j] = START_OF(digit);

    // The last tile is filled up with keys that stay behind the real ones.
    KEY own[ITEMS];
    if (count == TILE) {
        UNROLL for (uint k = 0; k < ITEMS; k++) own[k] = keys[k * 32];
    } else {
        UNROLL for (uint k = 0; k < ITEMS; k++) own[k] = mine + k * 32 < count ? keys[k * 32] : LAST_KEY;
    }
    UNROLL for (uint k = 0; k < DIGITS; k += 32) {
        seen[team][k + lane] = 0;
        if (!NVIDIA_WARPS) shared.holders[team][k + lane] = 0;
    }
    SYNC_TEAM();
    uint places[ITEMS];
    UNROLL for (uint k = 0; k < ITEMS; k++) {
        places[k] = rank_in_team(digit_of(own[k], shift), seen[team], shared.holders[team]);
    }
    SYNC();

    // The owner of a digit finds where each team's keys with it start in the sorted tile.
    uint total = 0;
    FOR_OWN_DIGITS(j, digit) {
        UNROLL for (uint t = 0; t < TEAMS; t++) total += seen[t][digit];
    }
    const Before before = sums_before(total, scratch);
    uint start = before.runs + before.neighbours;
    FOR_OWN_DIGITS(j, digit) {
        moved_by[digit] = start_in_all[j] - start;
        UNROLL for (uint t = 0; t < TEAMS; t++) {
            const uint keys_of_team = seen[t][digit];
            seen[t][digit] = start;
            start += keys_of_team;
        }
    }
    SYNC();
    UNROLL for (uint k = 0; k < ITEMS; k++) {
        places[k] += seen[team][digit_of(own[k], shift)];
        shared.staged[places[k]] = own[k];
    }
    SYNC();
    uint targets[ITEMS];
    UNROLL for (uint k = 0; k < ITEMS; k++) {
        const uint i = id + k * GROUP;
        const KEY key = shared.staged[i];
        targets[k] = moved_by[digit_of(key, shift)] + i;
        if (i < count) keys_out[targets[k]] = key;
    }

#if WORDS > 0
    // Values take the same way, a word at a time.
    for (uint word = 0; word < WORDS; word++) {
        UNROLL for (uint k = 0; k < ITEMS; k++) {
            own[k] = mine + k * 32 < count ? WORD_IN(first + mine + k * 32, word) : 0;
        }
        SYNC();
        UNROLL for (uint k = 0; k < ITEMS; k++) shared.staged[places[k]] = own[k];
        SYNC();
        UNROLL for (uint k = 0; k < ITEMS; k++) {
            const uint i = id + k * GROUP;
            if (i < count) WORD_OUT(targets[k], word) = shared.staged[i];
        }
    }
#endif
}
