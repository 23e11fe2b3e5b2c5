// PathTracer.bc, with `uniform` wherever it holds.
#include "harness/vector.isph"

enum Surface { diffuse, metal, glass };

struct Sphere {
    Stored center, color;
    float radius;
    Surface surface;
    float roughness, padding;
};

struct Camera {
    Stored from, at;
    float fov;
};

static const uniform float min_distance = 1e-3f;

static inline unsigned int next(unsigned int& state) {
    state = state * 747796405u + 2891336453u;
    unsigned int word = ((state >> ((state >> 28) + 4)) ^ state) * 277803737u;
    return (word >> 22) ^ word;
}

static inline float fraction(unsigned int& state) { return (int)(next(state) >> 8) / 16777216.0f; }

static inline Vector unit_vector(unsigned int& state) {
    float z = 2 * fraction(state) - 1;
    float sine, cosine;
    sincos(2 * PI * fraction(state), &sine, &cosine);
    return vector(sqrt(1 - z * z) * cosine, sqrt(1 - z * z) * sine, z);
}

static inline int closest(const uniform Sphere spheres[], uniform int count, Vector origin,
                          Vector direction, float& nearest) {
    int found = -1;
    nearest = floatbits(0x7f800000);
    for (uniform int i = 0; i < count; ++i) {
        Vector offset = vector(spheres[i].center) - origin;
        float along = dot(offset, direction);
        uniform float radius = spheres[i].radius;
        float discriminant = along * along - dot(offset, offset) + radius * radius;
        if (discriminant > 0) {
            float root = sqrt(discriminant);
            float t = along - root > min_distance ? along - root : along + root;
            if (t > min_distance && t < nearest) {
                nearest = t;
                found = i;
            }
        }
    }
    return found;
}

static inline Vector mirror(Vector v, Vector normal) { return v - (2 * dot(v, normal)) * normal; }

static inline Vector through_glass(Vector v, Vector normal, unsigned int& state) {
    bool entering = dot(v, normal) < 0;
    Vector facing = (entering ? 1.0f : -1.0f) * normal;
    float ratio = entering ? 1 / 1.5f : 1.5f;
    float cosine = -dot(v, facing);
    float squared = 1 - ratio * ratio * (1 - cosine * cosine);
    float head_on = (1 - ratio) / (1 + ratio) * (1 - ratio) / (1 + ratio);
    float g = 1 - cosine;
    float draw = fraction(state);
    if (draw < head_on + (1 - head_on) * g * g * g * g * g || squared < 0) return mirror(v, facing);
    return ratio * v + (ratio * cosine - sqrt(squared)) * facing;
}

static inline Vector trace(const uniform Sphere spheres[], uniform int count, Vector origin,
                           Vector direction, unsigned int& state) {
    Vector tint = vector(1, 1, 1);
    for (uniform int bounce = 0; bounce < 16; ++bounce) {
        float t;
        int index = closest(spheres, count, origin, direction, t);
        if (index < 0) {
            float height = 0.5f * (direction.y + 1);
            return tint * vector(1 - 0.5f * height, 1 - 0.3f * height, 1);
        }
        Sphere sphere = spheres[index];
        origin = origin + t * direction;
        Vector normal = (origin - vector(sphere.center)) / sphere.radius;
        if (sphere.surface == diffuse)
            direction = normal + unit_vector(state);
        else if (sphere.surface == metal)
            direction = mirror(direction, normal) + sphere.roughness * unit_vector(state);
        else
            direction = through_glass(direction, normal, state);
        direction = normalize(direction);
        tint = tint * vector(sphere.color);
    }
    return vector(0, 0, 0);
}

export void peer(uniform int row, const uniform Sphere spheres[], uniform int count,
                 const uniform Camera* uniform camera, uniform int size, uniform int samples,
                 uniform Stored picture[]) {
    Vector from = vector(camera->from);
    Vector forward = normalize(vector(camera->at) - from);
    Vector right = normalize(cross(forward, vector(0, 1, 0)));
    Vector up = cross(right, forward);
    float scale = tan(camera->fov * PI / 360);
    foreach (col = 0 ... size) {
        unsigned int state = row * size + col;
        state = next(state);
        Vector total = vector(0, 0, 0);
        for (uniform int i = 0; i < samples; ++i) {
            float x = 2 * (col + fraction(state)) / size - 1;
            float y = 1 - 2 * (row + fraction(state)) / size;
            Vector direction = normalize(forward + scale * (x * right + y * up));
            total = total + trace(spheres, count, from, direction, state);
        }
        store(picture, row * size + col, total / (uniform float)samples);
    }
}
