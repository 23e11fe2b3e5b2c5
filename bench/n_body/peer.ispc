#include "harness/vector.isph"

export void peer(uniform int part, uniform int count, const uniform Stored bodies[],
                 uniform float softening, uniform Stored result[]) {
    foreach (body = part * ELEMENTS_PER_TASK ... min((part + 1) * ELEMENTS_PER_TASK, count)) {
        Vector position = vector(bodies[body].x, bodies[body].y, bodies[body].z);
        Vector total = vector(0, 0, 0);
        for (uniform int i = 0; i < count; ++i) {
            Vector offset = vector(bodies[i]) - position;
            float squared = dot(offset, offset) + softening;
            total = total + (bodies[i].w / (squared * sqrt(squared))) * offset;
        }
        store(result, body, total);
    }
}
