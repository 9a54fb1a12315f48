kernel void stir(uint a, global const uint *x, global uint *y, uint b) {
    size_t i = get_global_id(0);
    y[i] += a * x[i] + b;
}
