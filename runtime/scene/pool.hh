// A kernel's parameter has a fixed number of arrays, so those of many meshes go end to end.
#pragma once

#include <Bacon/Texture.hh>

namespace Bacon::inline BACON_ABI::detail {

struct MeshPool {
    /// Where a mesh's parts begin.
    struct Starts {
        int node = 0, leaf = 0, vertex = 0, face = 0, uv = 0;
    };

    MeshView all;
    std::vector<Starts> starts;
};

[[nodiscard]] MeshPool pool_of(const std::vector<Mesh>& meshes);
[[nodiscard]] Texels pool_of(const std::vector<Texture>& textures);

} // namespace Bacon::inline BACON_ABI::detail
