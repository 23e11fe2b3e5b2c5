#pragma once

#include "ir/builder.hh"

namespace bacon::passes {

/// Variables in which a pass keeps values while it rearranges control flow. `promote` turns them
/// back into SSA values.
class Cells {
  public:
    Cells() = default;

    /// Declares one for each of the values, of its type, and zero.
    Cells(ir::Builder& builder, const ir::Values& models) : builder(&builder) {
        for (const ir::Value model : models) {
            const ir::Type type = builder.type(model);
            const auto name = builder.kernel.names.find(model);
            ids.push_back(
                builder.kernel.add({.name = name == builder.kernel.names.end() ? "" : name->second,
                                    .element_bytes = type.scalar_bytes() * type.width}));
            types.push_back(type);
            builder.declare(ids.back());
        }
    }

    [[nodiscard]] ir::Values get() const {
        ir::Values values;
        for (std::size_t i = 0; i < ids.size(); ++i) {
            values.push_back(builder->load(builder->start_of(ids[i]), types[i]));
        }
        return values;
    }

    void set(const ir::Values& values) const {
        for (std::size_t i = 0; i < ids.size(); ++i)
            builder->store(builder->start_of(ids[i]), values[i]);
    }

    [[nodiscard]] ir::Value only() const { return get().front(); }
    [[nodiscard]] ir::MemoryId memory() const { return ids.front(); }

  private:
    ir::Builder* builder = nullptr;
    std::vector<ir::MemoryId> ids;
    std::vector<ir::Type> types;
};

} // namespace bacon::passes
