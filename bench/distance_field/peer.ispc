#include "harness/vector.isph"

static inline float field(Vector p) {
    float x = p.x - 4 * floor(p.x / 4) - 2;
    float z = p.z - 4 * floor(p.z / 4) - 2;
    float from_circle = sqrt(x * x + z * z) - 1;
    float ring = sqrt(from_circle * from_circle + p.y * p.y) - 0.25f;
    Vector outside = vector(max(abs(x) - 0.5f, 0.0f), max(abs(p.y) - 0.5f, 0.0f),
                            max(abs(z) - 0.5f, 0.0f));
    float cube = length(outside) - 0.1f;
    float overlap = max(0.3f - abs(ring - cube), 0.0f);
    return min(p.y + 1, min(ring, cube) - overlap * overlap / 1.2f);
}

export void peer(uniform int row, uniform int size, uniform float depth[]) {
    foreach (col = 0 ... size) {
        Vector ahead = normalize(vector((float)col / size - 0.5f, 0.2f - (uniform float)row / size, 1));
        float t = 0;
        for (uniform int i = 0; i < 128; ++i) {
            float clearance = field(vector(0.5f, 2.5f, 0) + t * ahead);
            if (clearance < 1e-3f) break;
            t += clearance;
            if (t >= 60) break;
        }
        depth[row * size + col] = min(t, 60.0f);
    }
}
