#include "everyday/rays.isph"

static inline bool meets(Vector origin, Vector inverse, const uniform Stored& cube) {
    Vector middle = (vector(cube) - origin) * inverse;
    Vector reach = cube.w * vector(abs(inverse.x), abs(inverse.y), abs(inverse.z));
    Vector near = middle - reach, far = middle + reach;
    return max(max(near.x, near.y), max(near.z, 0.0f)) <= min(min(far.x, far.y), far.z);
}

export void PEER(shadows)(uniform int row, uniform int rows, uniform int cols, uniform int count,
                          const uniform Stored cubes[], uniform int, uniform int,
                          uniform float light[]) {
    foreach (col = 0 ... cols) {
        Vector point = vector((col + 0.5f) / cols, 0, (row + 0.5f) / rows);
        int seen = 0;
        for (uniform int i = 0; i < 4; ++i) {
            Vector to_lamp = vector(0.311f + 0.1f * i, 3, 0.43f) - point;
            Vector inverse = vector(1 / to_lamp.x, 1 / to_lamp.y, 1 / to_lamp.z);
            bool blocked = false;
            for (uniform int k = 0; k < count && !all(blocked); ++k)
                blocked |= meets(point, inverse, cubes[k]);
            if (!blocked) ++seen;
        }
        light[row * cols + col] = seen / 4.0f;
    }
}

export void PEER(fog)(uniform int row, uniform int rows, uniform int cols, uniform int side,
                      const uniform float volume[], uniform int, uniform int,
                      uniform float picture[]) {
    foreach (col = 0 ... cols) {
        Vector direction = view(row, col, rows, cols);
        float light = 0, clear = 1;
        for (int i = 0; i < side && clear > 0.02f; ++i) {
            Vector p = vector(0.5f * side, 0.5f * side, 2.0f * side) + (side + i + 0.5f) * direction;
            if (min(min(p.x, p.y), p.z) >= 0 && max(max(p.x, p.y), p.z) < side) {
                float density = volume[((int)p.z * side + (int)p.y) * side + (int)p.x];
                light += clear * density * p.y * (1.0f / side);
                clear *= 1 - density;
            }
        }
        picture[row * cols + col] = light;
    }
}
