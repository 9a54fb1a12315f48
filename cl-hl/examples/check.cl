// Something to try the example `check` on: cargo xtask run check cl-hl/examples/check.cl -DTILE=8

// Sums each run of TILE numbers.
kernel void sum_tiles(global const float *x, global float *sums) {
    size_t tile = get_global_id(0);
    sums[tile] = 0;
    for (int i = 0; i < TILE; i++) sums[tile] += x[tile * TILE + i];
}
