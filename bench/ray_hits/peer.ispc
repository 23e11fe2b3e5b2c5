// The same watertight test, less the precise second look that the library takes at each hit.
#include "harness/vector.isph"

struct Ray {
    Stored origin, direction;
};

struct Triangle {
    Stored a, b, c;
};

static inline Vector renamed(Vector v, bool by_x, bool by_y) {
    return vector(select(by_x, v.z, v.x), select(by_y, v.z, v.y),
                  select(by_x, v.x, select(by_y, v.y, v.z)));
}

static inline Vector sheared(Vector v, float x, float y) {
    return vector(v.x + x * v.z, v.y + y * v.z, v.z);
}

// A task takes a run of triangles, so that it prepares each ray once for all of them.
export void peer(uniform int part, uniform int triangle_count, const uniform Triangle triangles[],
                 const uniform Ray rays[], uniform int ray_count, uniform int hits[]) {
    const uniform int first = part * ELEMENTS_PER_TASK;
    const uniform int end = min(first + ELEMENTS_PER_TASK, triangle_count);
    foreach (index = first ... end) hits[index] = 0;
    foreach (i = 0 ... ray_count) {
        Vector origin = vector(rays[i].origin.x, rays[i].origin.y, rays[i].origin.z);
        Vector way = vector(rays[i].direction.x, rays[i].direction.y, rays[i].direction.z);
        bool by_x = abs(way.x) >= max(abs(way.y), abs(way.z));
        bool by_y = and(!by_x, abs(way.y) >= abs(way.z));
        way = renamed(way, by_x, by_y);
        origin = renamed(origin, by_x, by_y);
        float x = -way.x / way.z, y = -way.y / way.z;
        for (uniform int index = first; index < end; ++index) {
            Vector a = sheared(renamed(vector(triangles[index].a), by_x, by_y) - origin, x, y);
            Vector b = sheared(renamed(vector(triangles[index].b), by_x, by_y) - origin, x, y);
            Vector c = sheared(renamed(vector(triangles[index].c), by_x, by_y) - origin, x, y);
            float u = b.x * c.y - b.y * c.x, v = c.x * a.y - c.y * a.x, w = a.x * b.y - a.y * b.x;
            bool inside = or(min(min(u, v), w) >= 0, max(max(u, v), w) <= 0);
            if (!any(inside)) continue;
            float t = (u * a.z + v * b.z + w * c.z) / ((u + v + w) * way.z);
            hits[index] += popcnt(and(inside, t > 0));
        }
    }
}
