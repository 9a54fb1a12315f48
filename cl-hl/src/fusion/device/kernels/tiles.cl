// Computes and stores each element of a rectangle of rows. Where an input is transposed, the rectangle is
// small enough that every line of the cache is used up, in either direction, before it is dropped.

#if GROUP > 1

// The rectangle is a square of 32. Each 32 work items cover a patch of 4 rows and 8 columns,
// so they write whole sectors of 32 bytes.
#define PATCH(k) (id / 32 + (k) * (GROUP / 32))
#define DOWN(k) (PATCH(k) % 8 * 4 + id % 32 / 8)
#define ALONG(k) (PATCH(k) / 8 * 8 + id % 8)

STAGE {
    const uint id = get_local_id(0), group = get_group_id(0), across = (LEN - 1) / 32 + 1;
    const INDEX top = (INDEX)(group / across) * 32, left = (INDEX)(group % across) * 32;
    OUTPUTS(ITEMS);
    if (ROWS - top >= 32 && LEN - left >= 32) {
        UNROLL for (uint k = 0; k < ITEMS; k++) COMPUTE(k, top + DOWN(k), left + ALONG(k), 0);
        UNROLL for (uint k = 0; k < ITEMS; k++) STORE(k);
    } else {
        for (uint k = 0; k < ITEMS; k++) {
            if (top + DOWN(k) < ROWS && left + ALONG(k) < LEN) {
                COMPUTE(0, top + DOWN(k), left + ALONG(k), 0);
                STORE(0);
            }
        }
    }
}

#else

// The rectangle has SHARE rows of ITEMS elements.
STAGE {
    const INDEX group = get_group_id(0), across = (LEN - 1) / ITEMS + 1;
    const INDEX top = group / across * SHARE, left = group % across * ITEMS;
    const INDEX bottom = top + clip(top, SHARE, ROWS), right = left + clip(left, ITEMS, LEN);
    for (INDEX row = top; row < bottom; row++) {
        for (INDEX i = left; i < right; i++) {
            OUTPUTS(1);
            COMPUTE(0, row, i, 0);
            STORE(0);
        }
    }
}

#endif
