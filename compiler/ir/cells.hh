#pragma once

#include "ir/builder.hh"

namespace bacon::ir {

/// Variables in which a pass keeps values while it rearranges control flow. `promote` turns them
/// back into SSA values.
class Cells {
  public:
    Cells() = default;

    /// Declares one for each of the values, of its type, and zero.
    Cells(Builder& builder, const Values& models) : builder(&builder) {
        for (const Value model : models) {
            const Type type = builder.type(model);
            const auto name = builder.symbols.names.find(model);
            ids.push_back(builder.symbols.add(
                {.name = name == builder.symbols.names.end() ? "" : name->second,
                 .element_bytes = type.scalar_bytes() * type.width}));
            types.push_back(type);
            builder.declare(ids.back());
        }
    }

    [[nodiscard]] Values get() const {
        Values values;
        for (std::size_t i = 0; i < ids.size(); ++i) {
            values.push_back(builder->load(builder->start_of(ids[i]), types[i]));
        }
        return values;
    }

    void set(const Values& values) const {
        for (std::size_t i = 0; i < ids.size(); ++i)
            builder->store(builder->start_of(ids[i]), values[i]);
    }

    [[nodiscard]] Value only() const { return get().front(); }
    [[nodiscard]] MemoryId memory() const { return ids.front(); }

  private:
    Builder* builder = nullptr;
    std::vector<MemoryId> ids;
    std::vector<Type> types;
};

} // namespace bacon::ir
