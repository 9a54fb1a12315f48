// Computes and stores each element of a rectangle of rows.

#if GROUP > 1

#if TRANSPOSES
// The rectangle is small enough that every line of the cache is used up, in either direction, before it is
// dropped. Each 32 work items cover a patch of 4 rows and 8 columns, so they write whole sectors of 32 bytes.
#define WIDTH 32
#define PATCH(k) (id / 32 + (k) * (GROUP / 32))
#define DOWN(k) (PATCH(k) % 8 * 4 + id % 32 / 8)
#define ALONG(k) (PATCH(k) / 8 * 8 + id % 8)
#else
// A work item stays in its column, so what all rows share is read and computed once.
#define WIDTH GROUP
#define DOWN(k) (k)
#define ALONG(k) id
#endif

#define HEIGHT (TILE / WIDTH)

STAGE {
    const uint id = get_local_id(0), group = get_group_id(0), across = (LEN - 1) / WIDTH + 1;
    const INDEX top = (INDEX)(group / across) * HEIGHT, left = (INDEX)(group % across) * WIDTH;
    OUTPUTS(ITEMS);
    if (ROWS - top >= HEIGHT && LEN - left >= WIDTH) {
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
