// A counting sort of one tile on one core.

KERNEL ops_count_digits(COUNT_PARAMETERS) {
    uint seen[DIGITS];
    for (uint digit = 0; digit < DIGITS; digit++) seen[digit] = 0;
    FOR_TILES_OF_RUN(tile) {
        const INDEX first = tile * (INDEX)TILE;
        global const KEY *keys = (global const KEY *)key_bits + keys_at + first;
        const uint count = clip(first, TILE, n);
        for (uint digit = 0; digit < DIGITS; digit++) earlier[tile * (INDEX)DIGITS + digit] = seen[digit];
        for (uint i = 0; i < count; i++) seen[digit_of(keys[i], shift)]++;
    }
    for (uint digit = 0; digit < DIGITS; digit++) {
        counts[digit * get_num_groups(0) + get_group_id(0)] = seen[digit];
    }
}

KERNEL ops_scatter(SCATTER_PARAMETERS) {
    const INDEX first = get_group_id(0) * (INDEX)TILE;
    global const KEY *keys = (global const KEY *)key_bits + keys_at + first;
    global KEY *keys_out = (global KEY *)key_bits_out + keys_out_at;
    const uint count = clip(first, TILE, n);
    uint next[DIGITS];
    for (uint digit = 0; digit < DIGITS; digit++) next[digit] = START_OF(digit);
    for (uint i = 0; i < count; i++) {
        const KEY key = keys[i];
        const uint place = next[digit_of(key, shift)]++;
        keys_out[place] = key;
#if WORDS > 0
        for (uint word = 0; word < WORDS; word++) WORD_OUT(place, word) = WORD_IN(first + i, word);
#endif
    }
}
