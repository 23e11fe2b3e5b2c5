export void peer(uniform int row, uniform int n, const uniform int first[],
                 const uniform int second[], uniform int shortest[]) {
    foreach (col = 0 ... n) {
        int best = 0x7fffffff;
        for (uniform int k = 0; k < n; ++k)
            best = min(best, first[row * n + k] + second[k * n + col]);
        shortest[row * n + col] = best;
    }
}
