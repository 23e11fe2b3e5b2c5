// All that a scene is made from.
#pragma once

#include "scene/affine.hh"
#include "scene/pool.hh"

#include <Bacon/Scene.hh>

#include <deque>
#include <map>
#include <optional>
#include <span>
#include <unordered_map>

namespace Bacon::inline BACON_ABI::detail {

/// Throws a `Problem` if a number is negative or not finite.
void check_material(const Material& material);

/// A texture, and how a material uses it. See `Layer`.
struct TextureUse {
    Texture texture;
    int roles = Layer::color;
    float3 across = {1, 0, 0}, down = {0, 1, 0};
    int2 wraps = {Sheet::repeating, Sheet::repeating};
};

struct TexturedMaterial {
    Material material = {};
    std::vector<TextureUse> textures = {};
};

/// A run of finishes. See `Copy`.
struct Outfit {
    int first_finish = 0, last_slot = 0;
};

struct Placement {
    static constexpr int no_mesh = -1; ///< For a transform that leaves no area.

    float numbers[4][3]; ///< The columns, and then the origin.
    int mesh;
    Outfit outfit;

    [[nodiscard]] Affine transform() const;
};

/// Its methods report by throwing a `Problem`, and then have placed nothing.
class Stage {
  public:
    /// For writing to, and so the scene's own.
    [[nodiscard]] static Stage& of(Scene& scene);

    /// Takes one material for a whole mesh; or one for triangles that name none, and then one for
    /// each name.
    [[nodiscard]] Outfit outfit(std::span<const TexturedMaterial> materials);
    int add(const Mesh& mesh, const Affine& transform, Outfit outfit);
    void move(int instance, const Affine& transform);

    /// Builds whatever has changed.
    [[nodiscard]] const SceneView& view() const;

    std::vector<Mesh> meshes;
    std::deque<Placement> placements;
    std::deque<Finish> finishes;
    std::vector<Layer> layers;
    std::optional<Camera> camera;

  private:
    /// A copy whose transform has no good inverse gets a mesh of its own, with moved vertices.
    struct Flattened {
        int own_mesh = Placement::no_mesh;
        int source = 0;
    };

    [[nodiscard]] Finish finish(const TexturedMaterial& given);
    [[nodiscard]] Sheet sheet(const TextureUse& use);
    void place(int instance, Placement& placement, int mesh, const Affine& transform);

    std::map<const void*, int> mesh_numbers;
    std::map<int, Flattened> flattened;                   ///< By instance.
    std::unordered_map<std::size_t, int> recent_finishes; ///< By the hashes of plain materials.
    std::vector<Texture> textures;
    std::map<const void*, int> texture_starts;
    std::int64_t byte_pixels = 0, float_pixels = 0;

    // Copies of a stage share each of these, until one of them changes what it is made from.
    struct Caches {
        std::mutex building;
        std::optional<MeshPool> pool;
        std::optional<Texels> texels;
        std::optional<SceneView> view;
    };
    void renew_caches();
    std::shared_ptr<Caches> caches = std::make_shared<Caches>();
};

} // namespace Bacon::inline BACON_ABI::detail
