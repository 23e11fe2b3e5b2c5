#include "passes/lint/trial_run.hh"

#include "analysis/loops.hh"
#include "ir/evaluate.hh"

#include <array>

namespace bacon::passes {

using namespace ir;

namespace {

constexpr std::int64_t usual_extent = 256;
constexpr std::int64_t far_distance = 1 << 16;
constexpr int most_trips = 12;
constexpr int most_steps = 300'000; ///< Of the host, and again of all instances together.
constexpr std::int64_t largest_group = 1024;
/// By rank: how many indices are tried at each end of an axis.
constexpr std::array<std::int64_t, 4> indices_per_end{0, 72, 6, 3};

using Point = std::array<std::int64_t, 3>;

/// How control left a region.
struct Outcome {
    enum class Kind { goes_on, exits, repeats, lost, ended };
    Kind kind = Kind::goes_on; ///< `lost`: where it went depends on something unknown.
    const Op* terminator = nullptr;
};

using Kind = Outcome::Kind;

class Trial {
  public:
    Trial(const Symbols& symbols, const Op& tried, Inputs inputs,
          const std::function<void(const Touch&)>& show)
        : symbols(symbols), tried(tried), inputs(inputs), show(show), known(symbols.value_count()) {
        for (Value value{0}; value.index < symbols.value_count(); ++value.index)
            if (const auto constant = symbols.constant(value)) set(value, constant);
    }

    Outcome run(const Region& region) {
        for (const Op& op : region.ops) {
            if (--steps_left < 0) return {Kind::ended};
            if (const Outcome outcome = run(op); outcome.kind != Kind::goes_on) return outcome;
        }
        return {Kind::ended};
    }

  private:
    struct Shape {
        bool holds_barrier = false;
        bool holds_launch = false;
        bool is_escaped = false;
    };

    Outcome run(const Op& op) {
        if (op.code == Opcode::exit) return {Kind::exits, &op};
        if (op.code == Opcode::repeat) return {Kind::repeats, &op};
        if (kind_of(op.code) == OpKind::terminator) return {Kind::ended};
        if (op.code == Opcode::launch) {
            if (&op != &tried) return {};
            launch(op);
            return {Kind::ended};
        }
        forget(op.results);
        if (is_construct(op)) return construct(op);
        if (op.code == Opcode::barrier) ++touch.barriers;
        if (op.code == Opcode::load || op.code == Opcode::store) access(op);
        if (is_pure(op)) set(op.result(), compute(op));
        return {};
    }

    Outcome construct(const Op& op) {
        const Outcome outcome = op.code == Opcode::loop     ? loop(op)
                                : op.code == Opcode::branch ? branch(op)
                                                            : run(op.regions.front());
        if (outcome.kind == Kind::exits && outcome.terminator->label == op.label) {
            copy(op.results, outcome.terminator->operands);
            return {};
        }
        if (outcome.kind != Kind::lost) return outcome;
        // Only calls that reach the launch matter, so the host is taken not to return early.
        const Shape& shape = shape_of(op);
        const bool rejoins =
            in_body ? !shape.is_escaped && !shape.holds_barrier : !shape.holds_launch;
        return rejoins ? Outcome{} : outcome;
    }

    Outcome branch(const Op& op) {
        if (const auto truth = integer(op.operands[0])) return run(op.regions[*truth != 0 ? 0 : 1]);
        if (in_body || !shape_of(op).holds_launch) return {Kind::lost};
        return run(op.regions[holds_launch(op.regions[0]) ? 0 : 1]);
    }

    Outcome loop(const Op& op) {
        const Region& body = op.regions.front();
        copy(body.parameters, op.operands);
        for (int trip = 0; trip < most_trips; ++trip) {
            const Outcome outcome = run(body);
            if (outcome.kind != Kind::repeats) return outcome;
            copy(body.parameters, outcome.terminator->operands);
            if (shape_of(op).holds_barrier) ++touch.rounds;
        }
        return {Kind::lost};
    }

    void launch(const Op& op) {
        std::vector<std::int64_t> sizes;
        for (const Value size : op.operands) sizes.push_back(integer(size).value_or(0));
        if (std::ranges::min(sizes) <= 0) return;
        const bool has_groups = sizes.size() > 3;
        const std::vector<Point> points =
            has_groups ? first_groups(sizes) : corners(sizes, indices_per_end[op.rank]);
        if (points.size() < 2) return;
        in_body = true;
        for (int instance = 0; instance < std::ssize(points); ++instance) {
            position = points[instance];
            const int group = has_groups ? static_cast<int>(position[0] / sizes[3]) : instance;
            touch = {.instance = instance, .group = group};
            steps_left = most_steps / static_cast<int>(points.size());
            run(op.regions.front());
        }
    }

    /// The first two groups along `$col`.
    [[nodiscard]] static std::vector<Point> first_groups(const std::vector<std::int64_t>& sizes) {
        std::int64_t instances = 1;
        for (int axis = 0; axis < 3; ++axis) {
            instances *= sizes[3 + axis];
            if (instances > largest_group || sizes[axis] < sizes[3 + axis]) return {};
        }
        const std::int64_t width = sizes[3] * std::min<std::int64_t>(sizes[0] / sizes[3], 2);
        return corners({width, sizes[4], sizes[5]}, largest_group);
    }

    /// The points of a box that are within `reach` of an end on every axis.
    [[nodiscard]] static std::vector<Point> corners(const std::vector<std::int64_t>& sizes,
                                                    std::int64_t reach) {
        const auto next = [&](int axis, std::int64_t index) {
            return index + 1 == reach ? std::max(reach, sizes[axis] - reach) : index + 1;
        };
        std::vector<Point> points;
        for (std::int64_t dep = 0; dep < sizes[2]; dep = next(2, dep))
            for (std::int64_t row = 0; row < sizes[1]; row = next(1, row))
                for (std::int64_t col = 0; col < sizes[0]; col = next(0, col))
                    points.push_back({col, row, dep});
        return points;
    }

    void access(const Op& op) {
        if (!op.memory) return;
        const Space space = symbols.memory(op.memory).space;
        if (space == Space::argument) return set(op.result(), parameter(op));
        if (!in_body || (space != Space::global && space != Space::local)) return;
        touch.op = &op;
        touch.byte = byte_at(address_of(op));
        show(touch);
    }

    [[nodiscard]] std::optional<std::int64_t> byte_at(const Address& address) const {
        std::uint64_t element = 0;
        for (std::size_t i = 0; i < address.indices.size(); ++i) {
            const std::int64_t index = integer(address.indices[i]).value_or(-1);
            const std::int64_t extent = integer(address.extents[i]).value_or(0);
            if (index < 0 || index >= extent) return std::nullopt;
            element = element * extent + index;
        }
        const auto offset = integer(address.offset);
        if (!offset || *offset < 0) return std::nullopt;
        return element * address.element_bytes + *offset;
    }

    [[nodiscard]] std::optional<Constant> parameter(const Op& load) {
        const Type type = symbols.type(load.result());
        const auto offset = integer(load.operands.front());
        if (type.is_float() || type.is_vector() || !offset) return std::nullopt;
        if (type.is_bool()) return Constant::of_integer(type, 1);
        const std::int64_t n = ordinal(parameters, load.memory, *offset);
        if (inputs == Inputs::far_apart)
            return Constant::of_integer(type, far_distance * (n + 1) + 1);
        return Constant::of_integer(type, inputs == Inputs::rising ? 4 << n % 4 : 16 >> n % 4);
    }

    [[nodiscard]] std::optional<Constant> compute(const Op& op) {
        const Type type = symbols.type(op.result());
        const auto number = [&](std::int64_t n) { return Constant::of_integer(type, n); };
        switch (op.code) {
        // Checks pass, so that every mode of `--checks` gives the same run.
        case Opcode::in_range: return number(1);
        case Opcode::axis: return number(position[op.number]);
        case Opcode::memory_id: return number(op.memory.index + 1);
        case Opcode::extent:
            if (inputs != Inputs::far_apart) return number(usual_extent);
            return number(usual_extent * (1 + ordinal(extents, op.memory, op.number)));
        default: break;
        }
        attempt.code = op.code;
        attempt.attribute = op.attribute;
        attempt.operands.clear();
        for (const Value operand : op.operands) {
            if (!known[operand.index]) return std::nullopt;
            attempt.operands.push_back(known[operand.index]);
        }
        return evaluate(constants, attempt, type);
    }

    using Ordinals = std::map<std::pair<MemoryId, std::int64_t>, std::int64_t>;

    [[nodiscard]] static std::int64_t ordinal(Ordinals& met, MemoryId memory, std::int64_t part) {
        return met.try_emplace({memory, part}, std::ssize(met)).first->second;
    }

    [[nodiscard]] bool holds_launch(const auto& code) const {
        return count_ops(code, [&](const Op& op) { return &op == &tried; }) > 0;
    }

    [[nodiscard]] const Shape& shape_of(const Op& op) {
        const auto [entry, is_new] = shapes.try_emplace(&op);
        if (is_new)
            entry->second = {contains(op, Opcode::barrier), holds_launch(op),
                             analysis::is_escaped(op)};
        return entry->second;
    }

    [[nodiscard]] std::optional<std::int64_t> integer(Value value) const {
        return known[value.index] ? constants.integer(known[value.index]) : std::nullopt;
    }

    void set(Value value, const std::optional<Constant>& constant) {
        known[value.index] = constant ? constants.value_of(*constant) : Value{};
    }

    void forget(const Values& values) {
        for (const Value value : values) known[value.index] = {};
    }

    /// All at once, since a loop's parameters may change places.
    void copy(const Values& targets, Values sources) {
        for (Value& source : sources) source = known[source.index];
        for (std::size_t i = 0; i < targets.size(); ++i) known[targets[i].index] = sources[i];
    }

    const Symbols& symbols;
    const Op& tried;
    Inputs inputs;
    const std::function<void(const Touch&)>& show;
    Symbols constants; ///< Holds the numbers that are met, in the form that `evaluate` takes.
    Values known;      ///< For each value of `symbols`, one of `constants` or none.
    Op attempt;
    Ordinals parameters;
    Ordinals extents;
    std::unordered_map<const Op*, Shape> shapes;
    bool in_body = false;
    int steps_left = most_steps;
    Point position{};
    Touch touch;
};

} // namespace

void trial_run(const Kernel& kernel, const Op& launch, Inputs inputs,
               const std::function<void(const Touch&)>& show) {
    Trial(kernel.symbols, launch, inputs, show).run(kernel.host.body);
}

} // namespace bacon::passes
