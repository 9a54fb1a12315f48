// The kernels of rust.rs, which describes them. main.rs defines GROUP, TILE, SOFTENING and UNSEEN.

#pragma OPENCL FP_CONTRACT OFF

#define IN(T) global const T *restrict
#define OUT(T) global T *restrict
#define IN_GROUPS(x, y) __attribute__((reqd_work_group_size(x, y, 1)))

kernel void axpy(float a, IN(float) x, OUT(float) y) {
    uint i = get_global_id(0);
    y[i] += a * x[i];
}

kernel void stencil(IN(float) from, OUT(float) to, uint width, uint height) {
    uint x = get_global_id(0), y = get_global_id(1);
    if (x > 0 && y > 0 && x < width - 1 && y < height - 1) {
        uint i = y * width + x;
        float around = from[i - 1] + from[i + 1] + from[i - width] + from[i + width];
        to[i] = 0.5f * from[i] + 0.125f * around;
    }
}

kernel IN_GROUPS(TILE, TILE) void transpose(IN(float) from, OUT(float) to, uint width, uint height) {
    local float tile[TILE][TILE + 1];
    uint x = get_local_id(0), y = get_local_id(1);
    uint left = get_group_id(0) * TILE, top = get_group_id(1) * TILE;
    if (left + x < width && top + y < height)
        tile[y][x] = from[(top + y) * width + left + x];
    barrier(CLK_LOCAL_MEM_FENCE);
    if (top + x < height && left + y < width)
        to[(left + y) * height + top + x] = tile[x][y];
}

kernel IN_GROUPS(TILE, TILE) void matmul(IN(float) a, IN(float) b, OUT(float) product, uint side) {
    local float a_tile[TILE][TILE], b_tile[TILE][TILE];
    uint x = get_local_id(0), y = get_local_id(1);
    uint column = get_global_id(0), row = get_global_id(1);
    float sum = 0;
    for (uint start = 0; start < side; start += TILE) {
        a_tile[y][x] = a[row * side + start + x];
        b_tile[y][x] = b[(start + y) * side + column];
        barrier(CLK_LOCAL_MEM_FENCE);
        for (uint k = 0; k < TILE; k++)
            sum = fma(a_tile[y][k], b_tile[k][x], sum);
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    product[row * side + column] = sum;
}

kernel IN_GROUPS(GROUP, 1) void reduce(IN(float) x, OUT(float) sums, uint len) {
    local float partial[GROUP];
    uint own = get_local_id(0);
    float sum = 0;
    uint i = get_global_id(0), step = get_global_size(0);
    // Unrolled by hand, as the Rust is by its translation, since NVIDIA's compiler leaves it alone.
    for (; i + 3 * step < len; i += 4 * step)
        sum = sum + x[i] + x[i + step] + x[i + 2 * step] + x[i + 3 * step];
    for (; i < len; i += step)
        sum += x[i];
    partial[own] = sum;
    for (uint width = GROUP / 2; width > 0; width /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (own < width)
            partial[own] += partial[own + width];
    }
    if (own == 0)
        sums[get_group_id(0)] = partial[0];
}

kernel IN_GROUPS(256, 1) void histogram(IN(uchar) bytes, OUT(uint) bins, uint len) {
    local uint counts[256];
    uint own = get_local_id(0);
    counts[own] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    uint i = get_global_id(0), step = get_global_size(0);
    for (; i + 3 * step < len; i += 4 * step) {
        uchar4 four = (uchar4)(bytes[i], bytes[i + step], bytes[i + 2 * step], bytes[i + 3 * step]);
        atomic_add(&counts[four.x], 1);
        atomic_add(&counts[four.y], 1);
        atomic_add(&counts[four.z], 1);
        atomic_add(&counts[four.w], 1);
    }
    for (; i < len; i += step)
        atomic_add(&counts[bytes[i]], 1);
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_add(&bins[own], counts[own]);
}

kernel IN_GROUPS(GROUP, 1) void nbody(IN(float4) bodies, OUT(float4) pulls, uint len) {
    local float4 tile[GROUP];
    uint i = get_global_id(0), own = get_local_id(0);
    float3 at = bodies[i].xyz, pull = 0;
    for (uint start = 0; start < len; start += GROUP) {
        tile[own] = bodies[start + own];
        barrier(CLK_LOCAL_MEM_FENCE);
        for (uint k = 0; k < GROUP; k++) {
            float4 other = tile[k];
            float3 way = other.xyz - at;
            // The built-in `dot` may fuse its steps.
            float squared = way.x * way.x + way.y * way.y + way.z * way.z + SOFTENING;
            pull += way * (other.w / (squared * sqrt(squared)));
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    pulls[i] = (float4)(pull, 0);
}

kernel void spmv(IN(uint) starts, IN(uint) columns, IN(float) values, IN(float) x, OUT(float) y) {
    uint row = get_global_id(0);
    float sum = 0;
    for (uint at = starts[row], end = starts[row + 1]; at < end; at++)
        sum = fma(values[at], x[columns[at]], sum);
    y[row] = sum;
}

kernel void bfs(IN(uint) starts, IN(uint) edges, OUT(uint) levels, uint level) {
    uint node = get_global_id(0);
    if (levels[node] != level)
        return;
    for (uint at = starts[node], end = starts[node + 1]; at < end; at++) {
        uint next = edges[at];
        if (levels[next] == UNSEEN)
            levels[next] = level + 1;
    }
}

static inline void sip_round(ulong v[4]) {
    v[0] += v[1];
    v[2] += v[3];
    v[1] = rotate(v[1], 13ul) ^ v[0];
    v[3] = rotate(v[3], 16ul) ^ v[2];
    v[2] += v[1];
    v[0] = rotate(v[0], 32ul) + v[3];
    v[1] = rotate(v[1], 17ul) ^ v[2];
    v[3] = rotate(v[3], 21ul) ^ v[0];
    v[2] = rotate(v[2], 32ul);
}

static inline void sip_word(ulong v[4], ulong word) {
    v[3] ^= word;
    sip_round(v);
    sip_round(v);
    v[0] ^= word;
}

kernel void hash(IN(ulong) words, OUT(ulong) hashes, uint len) {
    uint i = get_global_id(0);
    ulong v[4] = {0x736f6d6570736575, 0x646f72616e646f6d, 0x6c7967656e657261, 0x7465646279746573};
    for (uint k = 0; k < len; k++)
        sip_word(v, words[i * len + k]);
    sip_word(v, (ulong)(8 * len) << 56);
    v[2] ^= 0xff;
    for (uint k = 0; k < 4; k++)
        sip_round(v);
    hashes[i] = v[0] ^ v[1] ^ v[2] ^ v[3];
}
