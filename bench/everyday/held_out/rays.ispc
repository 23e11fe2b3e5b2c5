#include "everyday/rays.isph"

static inline float to_first_face(uniform float start, float direction) {
    uniform float inside = start - floor(start);
    return direction > 0 ? 1 - inside : inside;
}

export void PEER(voxel_walk)(uniform int row, uniform int rows, uniform int cols, uniform int side,
                             const uniform unsigned int8 solid[], uniform int, uniform int,
                             uniform float depth[]) {
    uniform float eye_x = 0.5f * side + 0.31f, eye_y = 0.5f * side + 0.43f, eye_z = side - 0.57f;
    foreach (col = 0 ... cols) {
        Vector d = view(row + 0.5f, col + 0.5f, rows, cols);
        Vector apart = vector(abs(1 / d.x), abs(1 / d.y), abs(1 / d.z));
        Vector next = apart * vector(to_first_face(eye_x, d.x), to_first_face(eye_y, d.y),
                                     to_first_face(eye_z, d.z));
        int x = eye_x, y = eye_y, z = eye_z;
        int step_x = d.x > 0 ? 1 : -1, step_y = d.y > 0 ? 1 : -1, step_z = d.z > 0 ? 1 : -1;
        float t = 0;
        while (min(min(x, y), z) >= 0 && max(max(x, y), z) < side &&
               solid[(z * side + y) * side + x] == 0) {
            t = min(min(next.x, next.y), next.z);
            if (next.z == t) {
                next.z += apart.z;
                z += step_z;
            } else if (next.y == t) {
                next.y += apart.y;
                y += step_y;
            } else {
                next.x += apart.x;
                x += step_x;
            }
        }
        depth[row * cols + col] = t;
    }
}

static inline int first_hit(const uniform Stored balls[], uniform int count, Vector origin,
                            Vector direction, float& nearest) {
    int found = -1;
    nearest = 1e30f;
    for (uniform int i = 0; i < count; ++i) {
        Vector to_centre = vector(balls[i]) - origin;
        float along = dot(to_centre, direction);
        float inside = along * along - dot(to_centre, to_centre) + balls[i].w * balls[i].w;
        if (inside >= 0 && along > 0) {
            float t = along - sqrt(inside);
            if (t > 0 && t < nearest) {
                nearest = t;
                found = i;
            }
        }
    }
    return found;
}

export void PEER(shiny_balls)(uniform int row, uniform int rows, uniform int cols,
                              uniform int count, const uniform Stored balls[], uniform int,
                              uniform int, uniform float picture[]) {
    Vector sun = vector(0.6f, 0.64f, 0.48f);
    foreach (col = 0 ... cols) {
        Vector origin = vector(0, 0, 0), direction = view(row + 0.5f, col + 0.5f, rows, cols);
        float light = 0, strength = 1;
        for (int bounce = 0; bounce < 4; ++bounce) {
            float t;
            int i = first_hit(balls, count, origin, direction, t);
            if (i < 0) {
                light += 0.3f * strength;
                break;
            }
            origin = origin + t * direction;
            Stored ball = balls[i];
            Vector normal = normalize(origin - vector(ball));
            direction = direction - 2 * dot(direction, normal) * normal;
            float facing = dot(normal, sun);
            if (facing > 0 && first_hit(balls, count, origin, sun, t) < 0) {
                float glint = max(dot(direction, sun), 0.0f);
                float fifth = glint * glint * glint * glint * glint;
                float tenth = fifth * fifth;
                light += strength * (0.6f * facing + 0.4f * tenth * tenth);
            }
            strength *= 0.4f;
        }
        picture[row * cols + col] = light;
    }
}

export void PEER(lidar)(uniform int row, uniform int, uniform int beams, uniform int count,
                        const uniform Stored walls[], const uniform Stored poses[], uniform int,
                        uniform float ranges[]) {
    uniform Stored pose = poses[row];
    foreach (col = 0 ... beams) {
        float angle = pose.z + 2 * PI * col / beams;
        float beam_x = cos(angle), beam_y = sin(angle), nearest = 30;
        for (uniform int i = 0; i < count; ++i) {
            uniform float along_x = walls[i].z - walls[i].x, along_y = walls[i].w - walls[i].y;
            uniform float offset_x = walls[i].x - pose.x, offset_y = walls[i].y - pose.y;
            float inverse = 1 / (beam_x * along_y - beam_y * along_x);
            float t = (offset_x * along_y - offset_y * along_x) * inverse;
            float u = (offset_x * beam_y - offset_y * beam_x) * inverse;
            if (and(t > 0, and(u >= 0, u <= 1))) nearest = min(nearest, t);
        }
        ranges[row * beams + col] = nearest;
    }
}
