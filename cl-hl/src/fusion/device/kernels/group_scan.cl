// Needs SUM, the type to add up, with its operator PLUS and its first value NOTHING.

#if GROUP > 1

#define SCAN_SCRATCH PADDED(GROUP)

// The sum of `own` over the work-items before this one, in two parts: the earlier runs of 16, and
// the earlier work-items of its own run. Every work-item must call it.
typedef struct {
    SUM runs, neighbours;
} Before;

INLINE Before sums_before(SUM own, local SUM *scratch) {
    const uint id = get_local_id(0);
    scratch[PADDED(id)] = own;
    SYNC();
    // One work-item scans each run of 16 and leaves the total in the run's spare slot.
    if (id < GROUP / 16) {
        local SUM *run = scratch + id * 17;
        SUM total = NOTHING;
        UNROLL for (uint k = 0; k < 16; k++) {
            const SUM next = run[k];
            run[k] = total;
            total = total PLUS next;
        }
        run[16] = total;
    }
    SYNC();
    SUM before = NOTHING;
    UNROLL for (uint run = 0; run < GROUP / 16 - 1; run++) {
        const SUM total = scratch[run * 17 + 16];
        before = before PLUS (run < id / 16 ? total : (SUM)NOTHING);
    }
    const Before sums = {before, scratch[PADDED(id)]};
    return sums;
}

#endif
