#include "analysis/pointees.hh"
#include "ir/rewriter.hh"
#include "passes/simplify/passes.hh"

namespace bacon::passes {

using namespace ir;

namespace {

/// A variable, as the scalars and wide vectors that its accesses touch.
struct Variable {
    std::int64_t bytes = 0;
    bool can_promote = true;
    std::vector<std::pair<std::int64_t, Type>> accesses;
    std::set<std::pair<int, int>> arrays; ///< Ranges that are indexed at run time, and so stay.
    std::map<std::int64_t, int> cells;    ///< By offset.

    [[nodiscard]] bool is_in_array(std::int64_t offset) const {
        return std::ranges::any_of(
            arrays, [&](auto range) { return range.first <= offset && offset < range.second; });
    }
};

struct Cell {
    Type type;
    MemoryId variable;
    Value value;
};

std::optional<std::int64_t> constant_offset(const Symbols& symbols, const Op& access) {
    const Address address = address_of(access);
    std::int64_t element = 0;
    for (int i = 0; i < access.rank; ++i) {
        const auto index = symbols.integer(address.indices[i]);
        const auto extent = symbols.integer(address.extents[i]);
        if (!index || !extent || *index < 0 || *index >= *extent) return std::nullopt;
        element = element * *extent + *index;
    }
    const auto offset = symbols.integer(address.offset);
    if (!offset) return std::nullopt;
    return *offset + element * address.element_bytes;
}

class Promoter : public Rewriter {
  public:
    Promoter(Symbols& symbols, const Function& function) : Rewriter(symbols) {
        walk(function.body, [&](const Op& op) { survey(op); });
        if (has_ids) {
            for (const MemoryId id : analysis::pointed_at(symbols, function))
                variables[id].can_promote = false;
        }
        for (auto& [id, variable] : variables) {
            variable.can_promote = variable.can_promote && variable.bytes > 0 &&
                                   (divide(id, variable, true) || divide(id, variable, false));
        }
        std::erase_if(variables, [](const auto& entry) { return !entry.second.can_promote; });
        std::set<int> stored;
        find_stores(function.body, stored);
    }

    [[nodiscard]] bool has_work() const { return !variables.empty(); }

  private:
    void survey(const Op& op) {
        if (!op.memory || symbols.memory(op.memory).space != Space::variable) return;
        has_ids = has_ids || op.code == Opcode::memory_id;
        if (op.code == Opcode::memory_id) return;
        Variable& variable = variables[op.memory];
        if (op.code == Opcode::declare) {
            variable.bytes = symbols.memory(op.memory).element_bytes;
            if (symbols.memory(op.memory).stays_in_memory) variable.can_promote = false;
            for (const Value extent : op.operands) {
                const std::int64_t length = symbols.integer(extent).value_or(-1);
                if (length < 0 || length > 4096) variable.can_promote = false;
                if (variable.can_promote) variable.bytes *= length;
            }
            return;
        }
        const bool is_plain = (op.code == Opcode::load || op.code == Opcode::store) && !op.mask;
        const auto offset = is_plain ? constant_offset(symbols, op) : std::nullopt;
        if (offset) variable.accesses.emplace_back(*offset, accessed_type(symbols, op));
        const bool is_confined = is_plain && !offset && op.offsets.size() == 2;
        if (is_confined) variable.arrays.emplace(op.offsets[0], op.offsets[1]);
        variable.can_promote = variable.can_promote && (offset || is_confined);
    }

    /// Cuts the variable into cells. Fails where accesses overlap without matching.
    bool divide(MemoryId id, Variable& variable, bool keep_wide_vectors) {
        std::map<std::int64_t, Type> types;
        for (const auto& [offset, whole] : variable.accesses) {
            const std::int64_t last = offset + whole.width * whole.scalar_bytes() - 1;
            if (variable.is_in_array(offset) != variable.is_in_array(last)) return false;
            if (variable.is_in_array(offset)) continue;
            const Type piece = keep_wide_vectors && whole.width > 4 ? whole : Type{whole.scalar};
            for (int i = 0; i < whole.width; i += piece.width) {
                const Type old =
                    types.emplace(offset + i * piece.scalar_bytes(), piece).first->second;
                if (old.width != piece.width || old.scalar_bytes() != piece.scalar_bytes() ||
                    old.is_bool() != piece.is_bool()) {
                    return false;
                }
            }
        }
        std::int64_t end = 0;
        for (const auto& [offset, piece] : types) {
            if (offset < end || offset > variable.bytes) return false;
            end = offset + piece.width * piece.scalar_bytes();
        }
        if (end > variable.bytes) return false;
        for (const auto& [offset, piece] : types) {
            variable.cells[offset] = static_cast<int>(cells.size());
            cells.push_back({piece, id});
        }
        return true;
    }

    [[nodiscard]] bool is_promoted(const Op& access) const {
        const auto variable = variables.find(access.memory);
        const auto offset =
            variable == variables.end() ? std::nullopt : constant_offset(symbols, access);
        return offset && !variable->second.is_in_array(*offset);
    }

    [[nodiscard]] std::vector<int> cells_of(const Op& access) const {
        const Type whole = accessed_type(symbols, access);
        auto cell = variables.at(access.memory).cells.find(*constant_offset(symbols, access));
        std::vector<int> touched;
        for (int i = 0; i < whole.width; i += cells[touched.back()].type.width) {
            touched.push_back((cell++)->second);
        }
        return touched;
    }

    /// Finds the cells that each construct changes for the code after it.
    void find_stores(const Region& region, std::set<int>& stored) {
        for (const Op& op : region.ops) {
            if (op.code == Opcode::store && is_promoted(op)) {
                for (const int cell : cells_of(op)) stored.insert(cell);
            }
            if (op.regions.empty()) continue;
            std::set<int> inside;
            for (const Region& inner : op.regions) find_stores(inner, inside);
            changes[op.label] = {inside.begin(), inside.end()};
            if (op.code != Opcode::launch) stored.merge(inside);
        }
        for (const Op& op : region.ops) {
            if (op.code != Opcode::declare || !variables.contains(op.memory)) continue;
            for (const auto& [offset, cell] : variables.at(op.memory).cells) stored.erase(cell);
        }
    }

    void visit(Op op) override {
        if (is_access(op) && is_promoted(op)) return visit_access(op);
        if (op.code == Opcode::declare && variables.contains(op.memory)) {
            const Variable& variable = variables.at(op.memory);
            for (const auto& [offset, cell] : variable.cells)
                cells[cell].value = zero(cells[cell].type);
            if (variable.arrays.empty()) return;
        }
        if (!op.regions.empty()) return visit_construct(std::move(op));
        if (op.code == Opcode::exit || op.code == Opcode::repeat) {
            for (const int cell : carried[op.label]) op.operands.push_back(cells[cell].value);
        }
        append(std::move(op));
    }

    void visit_access(const Op& op) {
        const std::vector<int> touched = cells_of(op);
        Values pieces;
        for (int i = 0; i < std::ssize(touched); ++i) {
            Cell& cell = cells[touched[i]];
            if (op.code == Opcode::load) {
                pieces.push_back(reinterpret(cell.value, type(op.result()).scalar));
                continue;
            }
            const Value whole = op.operands.back();
            assign(cell,
                   reinterpret(touched.size() > 1 ? extract(whole, i) : whole, cell.type.scalar));
        }
        if (op.code == Opcode::load) replace(op.result(), compose(pieces));
    }

    Value assign(Cell& cell, Value value) {
        const std::string& name = symbols.memory(cell.variable).name;
        if (!symbols.constant(value) && !name.empty()) symbols.names.emplace(value, name);
        return cell.value = value;
    }

    void visit_construct(Op op) {
        const std::vector<int>& changed = changes.at(op.label);
        Values before;
        for (const int cell : changed) before.push_back(cells[cell].value);
        const auto restore = [&] {
            for (std::size_t i = 0; i < changed.size(); ++i) cells[changed[i]].value = before[i];
        };
        const auto renew = [&](Values& list) {
            for (const int cell : carried[op.label]) {
                list.push_back(assign(cells[cell], symbols.new_value(cells[cell].type)));
            }
        };
        // What an instance stores is lost to the host.
        if (op.code != Opcode::launch) carried[op.label] = changed;
        for (Region& inner : op.regions) {
            if (op.code == Opcode::loop) {
                op.operands.insert(op.operands.end(), before.begin(), before.end());
                renew(inner.parameters);
            }
            inner = rewritten(std::move(inner));
            restore();
        }
        renew(op.results);
        append(std::move(op));
    }

    std::map<MemoryId, Variable> variables;
    bool has_ids = false;
    std::vector<Cell> cells;
    std::unordered_map<Label, std::vector<int>> changes;
    std::unordered_map<Label, std::vector<int>> carried;
};

} // namespace

void promote(Symbols& symbols, Function& function) {
    Promoter promoter(symbols, function);
    if (promoter.has_work()) promoter.run(function.body);
}

} // namespace bacon::passes
