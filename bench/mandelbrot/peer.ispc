export void peer(uniform int row, uniform int size, uniform int limit, uniform int times[]) {
    uniform float imaginary = 3.0f * row / size - 1.5f;
    foreach (col = 0 ... size) {
        float real = 3.0f * col / size - 2.0f;
        float x = 0, y = 0;
        int time = 0;
        for (; time < limit; ++time) {
            if (x * x + y * y > 4) break;
            // Finished lanes may run on, which saves a blend for each coordinate.
            unmasked {
                float next_x = x * x - y * y + real;
                y = 2 * x * y + imaginary;
                x = next_x;
            }
        }
        times[row * size + col] = time;
    }
}
