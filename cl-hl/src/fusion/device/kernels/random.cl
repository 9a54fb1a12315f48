// Random numbers as a function of a seed and an index, so that no state is kept anywhere.

#if HAS_LONG
#define HIGH_HALF(a, b) ((uint)((ulong)(a) * (b) >> 32))
#else
#define HIGH_HALF(a, b) mul_hi(a, b)
#endif

// Philox4x32-10 (Salmon, Moraes, Dror and Shaw, 2011), with the index as counter and the seed as key.
INLINE uint4 random_bits(uint2 seed, INDEX index) {
    uint a = (uint)index, b = (uint)(index >> 16 >> 16), c = 0, d = 0;
    uint low_key = seed.x, high_key = seed.y;
    UNROLL for (uint turn = 0; turn < 10; turn++) {
        const uint p = a, q = c;
        a = HIGH_HALF(q, 0xCD9E8D57u) ^ b ^ low_key;
        b = q * 0xCD9E8D57u;
        c = HIGH_HALF(p, 0xD2511F53u) ^ d ^ high_key;
        d = p * 0xD2511F53u;
        low_key += 0x9E3779B9u;
        high_key += 0xBB67AE85u;
    }
    return (uint4)(a, b, c, d);
}

// As much of them as the widest integer holds.
INLINE WIDEST wide(uint2 bits) {
    return (WIDEST)bits.y << 16 << 16 | bits.x;
}

#define UNIFORM_INTEGER(seed, i) wide(random_bits(seed, i).xy)
#define UNIFORM_FLOAT(seed, i) unit_float(random_bits(seed, i).xy)
#define UNIFORM_DOUBLE(seed, i) unit_double(random_bits(seed, i).xy)
#define NORMAL_FLOAT(seed, i) normal_float(random_bits(seed, i))
#define NORMAL_DOUBLE(seed, i) normal_double(random_bits(seed, i))

// No step rounds, so every device gives the same number in [0, 1).
INLINE float unit_float(uint2 bits) {
    return (bits.y >> 8) * 0x1p-24f;
}

// Box and Muller's method. The radius comes from all 32 bits and never from zero.
INLINE float normal_float(uint4 bits) {
    const float radius = sqrt(-2 * log((bits.y + 0.5f) * 0x1p-32f));
    return radius * cospi(2 * unit_float(bits.zw));
}

#ifdef cl_khr_fp64
INLINE double unit_double(uint2 bits) {
    return (wide(bits) >> 11) * 0x1p-53;
}

INLINE double normal_double(uint4 bits) {
    return sqrt(-2 * log(1 - unit_double(bits.xy))) * cospi(2 * unit_double(bits.zw));
}
#endif
