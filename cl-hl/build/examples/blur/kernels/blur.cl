#include <weights.h>

// Mixes each pixel with its neighbours. The grid has a work item for each pixel.
kernel void blur(global const float *in, global float *out, Weights w, Length width) {
    int x = get_global_id(0), y = get_global_id(1), height = get_global_size(1);
    float around = pixel(in, x - 1, y, width, height) + pixel(in, x + 1, y, width, height)
                 + pixel(in, x, y - 1, width, height) + pixel(in, x, y + 1, width, height);
    out[y * width + x] = w.centre * in[y * width + x] + w.edge * around;
}

// Sums each run of `TILE` pixels. The grid has a work item for each run.
kernel void sum_tiles(global const float *picture, global float *sums) {
    size_t tile = get_global_id(0);
    sums[tile] = 0;
    for (int i = 0; i < TILE; i++) sums[tile] += picture[tile * TILE + i];
}
