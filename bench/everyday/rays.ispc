#include "everyday/rays.isph"

static inline float next_uniform(unsigned int& state) {
    state = state * 747796405u + 2891336453u;
    unsigned int word = (state ^ (state >> 15)) * 0x2c1b3c6du;
    return (int)(word >> 8) * (1.0f / 16777216.0f);
}

static inline int first_ball(const uniform Stored balls[], uniform int count, Vector origin,
                             Vector direction, float& nearest) {
    int found = -1;
    nearest = 1e30f;
    for (uniform int i = 0; i < count; ++i) {
        Vector to_centre = vector(balls[i]) - origin;
        float along = dot(to_centre, direction);
        float inside = along * along - dot(to_centre, to_centre) + balls[i].w * balls[i].w;
        if (inside >= 0) {
            float t = along - sqrt(inside);
            if (t > 0.001f && t < nearest) {
                nearest = t;
                found = i;
            }
        }
    }
    return found;
}

static inline Vector normal_at(const uniform Stored balls[], int i, Vector point) {
    Stored ball = balls[i];
    return (1 / ball.w) * (point - vector(ball));
}

export void PEER(shaded_balls)(uniform int row, uniform int rows, uniform int cols,
                               uniform int count, const uniform Stored balls[], uniform int,
                               uniform int, uniform float picture[]) {
    uniform float focal = 0.5f * rows / tan(20 * PI / 180);
    foreach (col = 0 ... cols) {
        Vector direction =
            normalize(vector(col + 0.5f - 0.5f * cols, 0.5f * rows - row - 0.5f, -focal));
        float t, shade = 0;
        int i = first_ball(balls, count, vector(0, 0, 0), direction, t);
        if (i >= 0)
            shade = max(dot(normal_at(balls, i, t * direction), vector(0.6f, 0.64f, 0.48f)), 0.1f);
        picture[row * cols + col] = shade;
    }
}

export void PEER(short_paths)(uniform int row, uniform int rows, uniform int cols,
                              uniform int count, const uniform Stored balls[], uniform int,
                              uniform int, uniform float picture[]) {
    foreach (col = 0 ... cols) {
        unsigned int state = row * cols + col;
        Vector origin = vector(0, 0, 0);
        Vector direction = view(row, col, rows, cols);
        float strength = 1, light = 0;
        for (int bounce = 0; bounce < 3; ++bounce) {
            float t;
            int i = first_ball(balls, count, origin, direction, t);
            if (i < 0) {
                light = strength * (0.6f + 0.4f * direction.y);
                break;
            }
            origin = origin + t * direction;
            float z = 2 * next_uniform(state) - 1;
            float angle = 2 * PI * next_uniform(state);
            float r = sqrt(1 - z * z);
            direction =
                normalize(normal_at(balls, i, origin) + vector(r * cos(angle), r * sin(angle), z));
            strength *= 0.7f;
        }
        picture[row * cols + col] = light;
    }
}

static inline Vector in_unit_ball(unsigned int& state) {
    Vector p;
    do {
        p.x = 2 * next_uniform(state) - 1;
        p.y = 2 * next_uniform(state) - 1;
        p.z = 2 * next_uniform(state) - 1;
    } while (dot(p, p) >= 1);
    return p;
}

static inline Vector trace(const uniform Stored balls[], const uniform Stored colours[],
                           uniform int count, Vector direction, unsigned int& state) {
    Vector origin = vector(0, 0, 0), tint = vector(1, 1, 1), light = vector(0, 0, 0);
    for (int bounce = 0; bounce < 50; ++bounce) {
        float t;
        int i = first_ball(balls, count, origin, direction, t);
        if (i < 0) {
            float height = 0.5f * (direction.y + 1);
            light = tint * vector(1 - 0.5f * height, 1 - 0.3f * height, 1);
            break;
        }
        origin = origin + t * direction;
        Vector normal = normal_at(balls, i, origin);
        Vector jitter = in_unit_ball(state);
        if (i % 3 == 1)
            direction = normalize(direction - 2 * dot(direction, normal) * normal + 0.1f * jitter);
        else
            direction = normalize(normal + jitter);
        tint = tint * vector(colours[i].x, colours[i].y, colours[i].z);
        if (bounce >= 3) {
            if (next_uniform(state) > 0.9f) break;
            tint = (1 / 0.9f) * tint;
        }
    }
    return light;
}

export void PEER(long_paths)(uniform int row, uniform int rows, uniform int cols, uniform int count,
                             const uniform Stored balls[], const uniform Stored colours[],
                             uniform int, uniform int, uniform int samples,
                             uniform Stored picture[]) {
    foreach (col = 0 ... cols) {
        Vector total = vector(0, 0, 0);
        for (uniform int sample = 0; sample < samples; ++sample) {
            unsigned int state = (row * cols + col) * samples + sample;
            float y = row + next_uniform(state);
            float x = col + next_uniform(state);
            total = total + trace(balls, colours, count, view(y, x, rows, cols), state);
        }
        store(picture, row * cols + col, total / (uniform float)samples);
    }
}

static inline float clearance(Vector p) {
    float off_ring = sqrt(p.x * p.x + p.y * p.y) - 0.8f;
    return min(sqrt(off_ring * off_ring + (p.z + 4) * (p.z + 4)) - 0.25f, p.y + 1.1f);
}

export void PEER(march)(uniform int row, uniform int rows, uniform int cols, uniform int,
                        uniform int, uniform float depth[]) {
    foreach (col = 0 ... cols) {
        Vector direction = view(row, col, rows, cols);
        float t = 0;
        for (int i = 0; i < 64 && t < 20; ++i) {
            float gap = clearance(t * direction);
            if (gap < 0.001f) break;
            t += gap;
        }
        depth[row * cols + col] = min(t, 20.0f);
    }
}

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
