#include "scene/stage.hh"

#include "io/problem.hh"
#include "mesh/surface.hh"
#include "scene/layout.hh"

#include <algorithm>
#include <array>
#include <climits>

namespace Bacon::inline BACON_ABI::detail {
namespace {

std::array<float, 10> numbers_of(const Material& m) {
    return {m.color.x,    m.color.y,  m.color.z,   m.emission.x,   m.emission.y,
            m.emission.z, m.metallic, m.roughness, m.transmission, m.ior};
}

std::size_t hash_of(const Material& material) {
    const std::array numbers = numbers_of(material);
    return std::hash<std::string_view>()(
        {reinterpret_cast<const char*>(numbers.data()), sizeof numbers});
}

/// A mirror is left to the transform, since it would turn the faces inside out.
std::pair<Mesh, Affine> with_transform_applied(const Mesh& mesh, const Affine& transform) {
    Affine rest;
    if (transform.determinant() < 0) rest.columns[0].x = -1;
    const Affine applied = rest * transform;
    Array<float3> vertices = mesh.vertices();
    for (float3& vertex : vertices) vertex = in_floats(applied.of_point(in_doubles(vertex)));
    return {mesh.with_vertices(vertices), rest};
}

} // namespace

void check_material(const Material& material) {
    constexpr const char* names[] = {"color",        "color",    "color",    "emission",
                                     "emission",     "emission", "metallic", "roughness",
                                     "transmission", "ior"};
    const char* const* name = names;
    for (const float number : numbers_of(material)) {
        if (!std::isfinite(number) || number < 0)
            throw Problem{std::string("a material's ") + *name + " is negative or not finite"};
        ++name;
    }
}

Affine Placement::transform() const {
    return {{in_doubles(numbers[0]), in_doubles(numbers[1]), in_doubles(numbers[2])},
            in_doubles(numbers[3])};
}

Stage& Stage::of(Scene& scene) {
    if (scene.stage.use_count() > 1) scene.stage = std::make_shared<Stage>(*scene.stage);
    scene.stage->renew_caches();
    return *scene.stage;
}

void Stage::renew_caches() {
    if (caches.use_count() > 1) {
        const std::shared_ptr<Caches> shared = std::exchange(caches, std::make_shared<Caches>());
        const std::lock_guard lock(shared->building);
        caches->pool = shared->pool;
        caches->texels = shared->texels;
    }
    caches->view.reset();
}

Outfit Stage::outfit(std::span<const TexturedMaterial> materials) {
    for (const TexturedMaterial& given : materials) check_material(given.material);
    std::vector<Finish> wanted;
    std::size_t hash = 0;
    for (const TexturedMaterial& given : materials) {
        wanted.push_back(finish(given));
        hash = 31 * hash + hash_of(given.material) + wanted.back().first_layer;
    }

    // Copies that look alike share their finishes, as long as there are not too many looks.
    constexpr std::size_t most_remembered = 1024;
    const auto are_same = [](const Finish& a, const Finish& b) {
        return numbers_of(a.material) == numbers_of(b.material) && a.first_layer == b.first_layer &&
               a.layer_count == b.layer_count;
    };
    if (recent_finishes.size() > most_remembered) recent_finishes.clear();
    int& first = recent_finishes[hash];
    if (finishes.size() < first + wanted.size() ||
        !std::equal(wanted.begin(), wanted.end(), finishes.begin() + first, are_same)) {
        first = static_cast<int>(finishes.size());
        finishes.insert(finishes.end(), wanted.begin(), wanted.end());
    }
    return {first, static_cast<int>(wanted.size()) - 1};
}

Finish Stage::finish(const TexturedMaterial& given) {
    std::vector<Layer> wanted;
    wanted.reserve(given.textures.size());
    for (const TextureUse& use : given.textures)
        wanted.push_back({use.across, use.down, sheet(use), use.roles});
    const auto are_same = [](const Layer& a, const Layer& b) {
        return a.sheet.first == b.sheet.first && a.sheet.curve == b.sheet.curve &&
               a.sheet.wraps == b.sheet.wraps && a.across == b.across && a.down == b.down &&
               a.roles == b.roles;
    };
    const auto first =
        std::search(layers.begin(), layers.end(), wanted.begin(), wanted.end(), are_same) -
        layers.begin();
    if (first == std::ssize(layers)) layers.insert(layers.end(), wanted.begin(), wanted.end());
    return {given.material, static_cast<int>(first), static_cast<int>(wanted.size())};
}

Sheet Stage::sheet(const TextureUse& use) {
    const TextureView& picture = Trees::view(use.texture);
    if (!texture_starts.contains(&picture)) {
        std::int64_t& pixels = picture._curve == Sheet::of_floats ? float_pixels : byte_pixels;
        const std::int64_t more = std::int64_t{picture.rows} * picture.cols;
        if (pixels + more > INT_MAX) throw Problem{"the textures have over 2^31 pixels in all"};
        texture_starts[&picture] = static_cast<int>(std::exchange(pixels, pixels + more));
        textures.push_back(use.texture);
        caches->texels.reset();
    }
    return {texture_starts[&picture], picture.rows, picture.cols, picture._curve, use.wraps};
}

int Stage::add(const Mesh& mesh, const Affine& transform, Outfit outfit) {
    const Surface& surface = Surface::of(mesh);
    const auto [known, is_new] = mesh_numbers.try_emplace(&surface, meshes.size());
    if (is_new) {
        meshes.push_back(mesh);
        caches->pool.reset();
    }
    if (surface.materials.size() == 0) outfit.last_slot = 0;
    Placement placement{{}, Placement::no_mesh, outfit};
    const int instance = static_cast<int>(placements.size());
    place(instance, placement, known->second, transform);
    placements.push_back(placement);
    return instance;
}

void Stage::move(int instance, const Affine& transform) {
    if (instance < 0 || instance >= std::ssize(placements))
        throw Problem{"there is no instance " + std::to_string(instance) + " among " +
                      std::to_string(placements.size()) + ", counted from 0"};
    Placement& placement = placements[instance];
    const auto flat = flattened.find(instance);
    place(instance, placement, flat == flattened.end() ? placement.mesh : flat->second.source,
          transform);
}

void Stage::place(int instance, Placement& placement, int mesh, const Affine& transform) {
    if (!transform.fits_floats()) throw Problem{"the transform is not finite"};
    Affine left = transform;
    if (!transform.leaves_area()) {
        flattened[instance].source = std::exchange(mesh, Placement::no_mesh);
    } else if (!transform.is_well_invertible()) {
        const auto [moved, rest] = with_transform_applied(meshes[mesh], transform);
        Flattened& flat = flattened[instance];
        if (flat.own_mesh == Placement::no_mesh) {
            flat.own_mesh = static_cast<int>(meshes.size());
            meshes.emplace_back();
        }
        meshes[flat.own_mesh] = moved;
        flat.source = std::exchange(mesh, flat.own_mesh);
        left = rest;
        caches->pool.reset();
    }
    placement.mesh = mesh;
    for (int i = 0; i < 4; ++i)
        for (int axis = 0; axis < 3; ++axis)
            placement.numbers[i][axis] = in_floats(i < 3 ? left.columns[i] : left.origin)[axis];
}

const SceneView& Stage::view() const {
    const std::lock_guard lock(caches->building);
    if (!caches->pool) caches->pool = pool_of(meshes);
    if (!caches->texels) caches->texels = pool_of(textures);
    if (!caches->view) caches->view = lay_out(*this, *caches->pool, *caches->texels);
    return *caches->view;
}

} // namespace Bacon::inline BACON_ABI::detail
