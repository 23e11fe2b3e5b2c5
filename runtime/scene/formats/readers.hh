// A reader for each format of scenes. They report by throwing a `Problem`.
#pragma once

#include "scene/stage.hh"

namespace Bacon::inline BACON_ABI::detail {

void read_gltf(Stage& stage, const std::string& path);
void read_obj_with_mtl(Stage& stage, const std::string& path);

} // namespace Bacon::inline BACON_ABI::detail
