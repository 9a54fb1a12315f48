kernel void shift(read_only image2d_t from, sampler_t sampler, write_only image2d_t to) {
    int2 at = (int2)(get_global_id(0), get_global_id(1));
    write_imageui(to, at, read_imageui(from, sampler, at + (int2)(1, 0)));
}

kernel void sizes(image1d_t row, image2d_array_t layers, image3d_t volume, global int *out) {
    out[0] = get_image_width(row);
    out[1] = get_image_height(layers);
    out[2] = get_image_depth(volume);
}
