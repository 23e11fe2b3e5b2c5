#include "scene/lamps.hh"

#include "mesh/surface.hh"
#include "scene/choices.hh"

#include <algorithm>
#include <numeric>

namespace Bacon::inline BACON_ABI::detail {
namespace {

/// A table among `SceneView::_emitters`.
struct Emitters {
    int first = 0, count = 0;
    double power = 0; ///< Areas in the mesh's own space, times brightness.
};

class EmitterTables {
  public:
    explicit EmitterTables(const Stage& stage) : stage(stage) {}

    [[nodiscard]] Emitters of(const Placement& placement) {
        const Outfit outfit = placement.outfit;
        std::vector<double> glows(outfit.last_slot + 1);
        for (int slot = 0; slot <= outfit.last_slot; ++slot)
            glows[slot] = brightness(stage.finishes[outfit.first_finish + slot].material.emission);
        const double most = std::ranges::max(glows);
        if (most == 0 || placement.mesh == Placement::no_mesh) return {};

        // Lamps that differ only in their colour or their strength share a table.
        for (double& glow : glows) glow /= most;
        const auto [known, is_new] = tables.try_emplace({placement.mesh, glows});
        if (is_new) known->second = add(Surface::of(stage.meshes[placement.mesh]), glows);
        return {known->second.first, known->second.count, known->second.power * most};
    }

    std::vector<Choice> cells;

  private:
    Emitters add(const Surface& surface, const std::vector<double>& glows) {
        const float3* vertices = surface.vertices.ptr();
        const int3* faces = surface.faces.ptr();
        const int* materials = surface.materials.ptr();
        std::vector<double> powers(surface.faces.size());
        for (std::size_t i = 0; i < powers.size(); ++i) {
            const double glow = glows[glows.size() > 1 ? materials[i] + 1 : 0];
            const auto [a, b, c] = faces[i];
            if (glow > 0) powers[i] = glow * length(area_of(vertices[a], vertices[b], vertices[c]));
        }
        const std::vector<Choice> table = choices_among(powers);
        const int first = static_cast<int>(cells.size());
        cells.insert(cells.end(), table.begin(), table.end());
        return {first, static_cast<int>(table.size()),
                std::accumulate(powers.begin(), powers.end(), 0.0)};
    }

    const Stage& stage;
    std::map<std::pair<int, std::vector<double>>, Emitters> tables;
};

/// About how many times larger a transform makes a surface, whichever way that faces.
double usual_growth(const Affine& transform) {
    double squares = 0;
    for (int i = 0; i < 3; ++i) squares += dot(transform.cofactors(i), transform.cofactors(i));
    return std::sqrt(squares / 3);
}

} // namespace

void add_lamps(SceneView& view, const Stage& stage) {
    EmitterTables tables(stage);
    std::vector<double> powers(view.size);
    Copy* copies = view._copies.ptr();
    for (int i = 0; i < view.size; ++i) {
        const Emitters emitters = tables.of(stage.placements[i]);
        copies[i].first_emitter = emitters.first;
        copies[i].emitter_count = emitters.count;
        powers[i] = emitters.power * usual_growth(stage.placements[i].transform());
    }
    const double total = std::accumulate(powers.begin(), powers.end(), 0.0);
    for (int i = 0; i < view.size; ++i) {
        if (powers[i] == 0) continue;
        copies[i].light_share =
            static_cast<float>(usual_growth(stage.placements[i].transform()) / total);
    }
    view._lamps = Array<Choice>(choices_among(powers));
    view._emitters = Array<Choice>(tables.cells);
}

} // namespace Bacon::inline BACON_ABI::detail
