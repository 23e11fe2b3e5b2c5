static inline float weighted_sum(uniform int row, int col, uniform bool at_border, uniform int size,
                                 uniform int width, const uniform float image[],
                                 const uniform float weights[]) {
    float total = 0;
    for (uniform int i = 0; i < width; ++i) {
        const uniform float* uniform line = image + clamp(row + i - width / 2, 0, size - 1) * size;
        for (uniform int j = 0; j < width; ++j) {
            if (at_border)
                total += weights[i * width + j] * line[clamp(col + j - width / 2, 0, size - 1)];
            else
                total += weights[i * width + j] * line[col + j - width / 2];
        }
    }
    return total;
}

export void peer(uniform int row, uniform int size, uniform int width, const uniform float image[],
                 const uniform float weights[], uniform float result[]) {
    uniform int radius = width / 2;
    foreach (col = 0 ... radius)
        result[row * size + col] = weighted_sum(row, col, true, size, width, image, weights);
    foreach (col = radius ... size - radius)
        result[row * size + col] = weighted_sum(row, col, false, size, width, image, weights);
    foreach (col = size - radius ... size)
        result[row * size + col] = weighted_sum(row, col, true, size, width, image, weights);
}
