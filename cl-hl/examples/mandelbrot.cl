// Without fused multiply-adds every device rounds as the host does, so results can be compared.
#pragma OPENCL FP_CONTRACT OFF

// Stores how many steps each point takes to escape, or ITERATIONS if it stays.
kernel void mandelbrot(global ushort *steps, float2 corner, float pixel) {
    size_t column = get_global_id(0), row = get_global_id(1);
    float2 c = corner + (float2)(column, row) * pixel;
    float2 z = 0;
    ushort step = 0;
    while (step < ITERATIONS && z.x * z.x + z.y * z.y <= 4) {
        z = (float2)(z.x * z.x - z.y * z.y, 2 * z.x * z.y) + c;
        step++;
    }
    steps[row * get_global_size(0) + column] = step;
}
