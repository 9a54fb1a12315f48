// One pass of a radix sort orders the keys by the byte at `shift`, stably. `ops_count_digits` fills
// counts[digit][tile], the host scans that, and `ops_scatter` moves each key to its place.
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
    global uint *counts, global const void *key_bits, INDEX keys_at, INDEX n, uint shift

#define SCATTER_PARAMETERS                                                                   \
    global void *key_bits_out, INDEX keys_out_at, global const void *key_bits, INDEX keys_at, \
    global const uint *starts, INDEX n, uint shift VALUE_PARAMETERS

#if WORDS > 0
#define VALUE_PARAMETERS \
    , global void *values_out, INDEX values_out_at, global const void *values, INDEX values_at
#define WORD_IN(i, word) ((global const WORD *)values)[(values_at + (i)) * WORDS + (word)]
#define WORD_OUT(i, word) ((global WORD *)values_out)[(values_out_at + (i)) * WORDS + (word)]
#else
#define VALUE_PARAMETERS
#endif
