#include "harness/vector.isph"

export void peer(uniform int part, uniform int count, const uniform Stored points[],
                 uniform float radius, uniform int counts[]) {
    foreach (point = part * ELEMENTS_PER_TASK ... min((part + 1) * ELEMENTS_PER_TASK, count)) {
        Vector position = vector(points[point].x, points[point].y, points[point].z);
        int near = 0;
        for (uniform int other = 0; other < count; ++other) {
            Vector offset = vector(points[other]) - position;
            near += and(other != point, dot(offset, offset) < radius * radius) ? 1 : 0;
        }
        counts[point] = near;
    }
}
