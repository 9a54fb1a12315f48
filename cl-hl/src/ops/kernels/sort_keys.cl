// One pass of a radix sort orders the keys by the byte at `shift`, stably. A group of `ops_count_digits`
// takes `run` tiles. It fills counts[digit][its run], and earlier[tile][digit] with the counts of the run's
// tiles before each. The host scans `counts` into `starts`, and `ops_scatter` moves each key to its place.
// The host defines:
//   KEY            the unsigned integer as wide as a key
//   SIGNED, FLOAT  how to read its bits
//   WORD, WORDS    a value is WORDS times WORD; WORDS is 0 without values

#define DIGITS 256
#define TOP_BIT ((KEY)1 << (8 * sizeof(KEY) - 1))

// The bits of the key that sorts after all others.
#define LAST_KEY (SIGNED || FLOAT ? ~TOP_BIT : ~(KEY)0)

INLINE uint digit_of(KEY key, uint shift) {
    // Negative floats grow downwards, so all their bits flip. That is IEEE 754's total order.
    if (FLOAT) key ^= -(key >> (8 * sizeof(KEY) - 1)) | TOP_BIT;
    if (SIGNED) key ^= TOP_BIT;
    return (uint)(key >> shift) % DIGITS;
}

#define COUNT_PARAMETERS \
    global uint *counts, global uint *earlier, global const void *key_bits, INDEX keys_at, INDEX n, uint shift, uint run

#define FOR_TILES_OF_RUN(tile) \
    for (uint tile = get_group_id(0) * run; tile < (get_group_id(0) + 1) * run && tile <= (n - 1) / TILE; tile++)

// Where the first key of this group's tile with the digit goes.
#define START_OF(digit)                                                                                \
    (starts[(digit) * (((uint)get_num_groups(0) - 1) / run + 1) + (uint)get_group_id(0) / run] +       \
     earlier[get_group_id(0) * DIGITS + (digit)])

#define SCATTER_PARAMETERS                                                                   \
    global void *key_bits_out, INDEX keys_out_at, global const void *key_bits, INDEX keys_at, \
    global const uint *starts, global const uint *earlier, INDEX n, uint shift, uint run VALUE_PARAMETERS

#if WORDS > 0
#define VALUE_PARAMETERS \
    , global void *values_out, INDEX values_out_at, global const void *values, INDEX values_at
#define WORD_IN(i, word) ((global const WORD *)values)[(values_at + (i)) * WORDS + (word)]
#define WORD_OUT(i, word) ((global WORD *)values_out)[(values_out_at + (i)) * WORDS + (word)]
#else
#define VALUE_PARAMETERS
#endif
