// The nearest pixel that lies inside the picture.
float pixel(global const float *picture, int x, int y, int width, int height) {
    return picture[clamp(y, 0, height - 1) * width + clamp(x, 0, width - 1)];
}
