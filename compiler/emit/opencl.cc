// A vector of bools is a vector of `int`s that are 0 or -1. Capitals are macros of prelude.cl.
#include "emit/opencl.hh"

#include "emit/parameters.hh"
#include "emit/print_formats.hh"
#include "emit/printer.hh"

#include <fmt/ranges.h>

#include <bit>
#include <cmath>
#include <limits>
#include <ranges>

namespace bacon::emit {

using namespace ir;
using fmt::format;

namespace {

const char* symbol_of(Opcode code) {
    static const std::map<Opcode, const char*> signs{
        {Opcode::add, "+"},          {Opcode::subtract, "-"},    {Opcode::multiply, "*"},
        {Opcode::divide, "/"},       {Opcode::remainder, "%"},   {Opcode::bit_and, "&"},
        {Opcode::bit_or, "|"},       {Opcode::bit_xor, "^"},     {Opcode::shift_left, "<<"},
        {Opcode::shift_right, ">>"}, {Opcode::equal, "=="},      {Opcode::not_equal, "!="},
        {Opcode::less, "<"},         {Opcode::less_equal, "<="}, {Opcode::in_range, "<"},
        {Opcode::negate, "-"}};
    return signs.at(code);
}

const char* macro_for(const Op& call) {
    if (call.has(Call::device_claim_slots)) return "CLAIM_SLOTS";
    return call.operands.size() > 10 ? "LONG_FAULT" : "FAULT";
}

/// As in the names of the prelude's masked accesses.
const char* unit_of(Type type) {
    static constexpr std::array units{"BYTES", "SHORTS", "WORDS", "LONGS"};
    return units[std::countr_zero<unsigned>(type.scalar_bytes())];
}

Type unsigned_like(Type type) { return type.with(integer_of(type.scalar_bytes(), false)); }

class OpenClPrinter : public Printer {
  public:
    OpenClPrinter(const CompiledLaunch& launch, const Variant& variant,
                  const std::vector<std::string>& files, const std::optional<ForCpu>& for_cpu)
        : Printer(variant.symbols, variant.work_item, files), launch(launch), variant(variant),
          lanes(variant.lanes), tiling(variant.tiling), formats(launch), for_cpu(for_cpu) {
        marks_every_line = for_cpu.has_value();
    }

    std::string print(const std::string& kernel) {
        std::set<MemoryId> tables;
        walk(function.body, [&](const Op& op) {
            if (op.memory && symbols.memory(op.memory).space == Space::table)
                tables.insert(op.memory);
            if (is_access(op) && op.rank == 0) note_width(op);
        });
        for (const MemoryId table : tables) {
            text += format("constant uchar {}[] ALIGNED = {};\n", name(table), contents(table));
        }
        for (std::size_t i = 0; i < launch.specialised.size(); ++i) {
            const Value value = launch.specialised[i];
            text += format("#define {} (({})BACON_CONSTANT_{})\n", name(value),
                           type_name(type(value)), i);
        }
        list_starts();
        walk(function.body, [&](const Op& op) {
            if (op.code == Opcode::function) define_function(op);
        });
        if (for_cpu) mark_place(for_cpu->defined_at);
        text += format("kernel void {}({}) {{\n", entry_point(kernel), parameters());
        walk(function.body, [&](const Op& op) {
            if (op.code == Opcode::declare && symbols.memory(op.memory).space == Space::local) {
                line("local uchar {}[{}] ALIGNED;", name(op.memory), size_in_bytes(op));
            }
        });
        if (follows_steps()) line("SKIP_AFTER_FAULT");
        if (!starts.empty()) line("const ulong starts[] = {{{}}};", fmt::join(starts, ", "));
        if (tiling.packs) line("const bool {} = phase != 0;", name(launch.is_packing));
        print_body();
        return text + "}\n";
    }

  private:
    /// LLVM loses stores to an array that some load is wider than, even a load that is never made.
    void note_width(const Op& access) {
        const Type accessed = accessed_type(symbols, access);
        if (!accessed.is_vector()) return;
        int& room = room_after[access.memory];
        room = std::max(room, accessed.width * accessed.scalar_bytes());
    }

    [[nodiscard]] bool follows_steps() const { return launch.is_step && !for_cpu; }

    [[nodiscard]] std::string parameters() const {
        // A debugger takes the line of the brace after them for the kernel's own.
        const char* separator = for_cpu ? ", " : ",\n    ";
        std::string all =
            format("BACON_RANK_SHARE {}{}", follows_steps() ? "global const Fault* earlier, " : "",
                   declarations(kernel_context(launch, variant), separator));
        for (const Value scalar : launch.arguments) {
            all += format("{}{} {}", separator,
                          type(scalar).is_bool() ? "uchar" : type_name(type(scalar)), name(scalar));
        }
        return all;
    }

    /// The table that `START` reads, by id.
    void list_starts() {
        for (const MemoryId array : chosen_arrays(symbols, function.body)) {
            const std::size_t id = symbols.memory(array).id;
            starts.resize(std::max(starts.size(), id + 1), "(size_t)fault");
            starts[id] = "(size_t)" + name(array);
        }
    }

    /// The first of the ops that are one function gives it its name and its lines.
    void define_function(const Op& op) {
        const std::string callee = format("loop{}_at_line{}", op.number, op.where.line);
        if (!callees.emplace(op.number, callee).second) return;
        mark_place(op.where);
        std::string fields;
        for (std::size_t i = 0; i < op.results.size(); ++i)
            fields += format("{} r{}; ", type_name(type(op.results[i])), i);
        if (!fields.empty()) line("typedef struct {{ {}}} Results{};", fields, op.number);
        std::string all = declarations(function_context(variant, op), ", ");
        for (const Value parameter : op.regions.front().parameters)
            all += format(", {} {}", type_name(type(parameter)), name(parameter));
        line("NOT_INLINED {} {}({}) {{", fields.empty() ? "void" : format("Results{}", op.number),
             callee, all);
        print_body(op);
        if (!fields.empty()) line("return (Results{}){{{}}};", op.number, list(op.results));
        line("}}");
    }

    void call_function(const Op& op) {
        std::string all;
        for (const Parameter& parameter : function_context(variant, op))
            all += (all.empty() ? "" : ", ") + parameter.name;
        if (!op.operands.empty()) all += ", " + list(op.operands);
        if (op.results.empty()) return line("{}({});", callees.at(op.number), all);
        line("const Results{} results{} = {}({});", op.number, op.label.index,
             callees.at(op.number), all);
        for (std::size_t i = 0; i < op.results.size(); ++i) {
            line("const {} {} = results{}.r{};", type_name(type(op.results[i])),
                 name(op.results[i]), op.label.index, i);
        }
    }

    [[nodiscard]] std::pair<std::string, std::string> frame_of(const Op& loop) const override {
        if (loop.has(LoopMode::remainder)) return {"ROLLED for (;;) ", ""};
        return {loop.has(LoopMode::unrolled) ? "UNROLLED for (;;) " : "for (;;) ", ""};
    }

    [[nodiscard]] bool limits_nesting() const override { return true; }

    [[nodiscard]] bool repeats_operands(const Op& op) const override {
        return op.code == Opcode::minimum || op.code == Opcode::maximum ||
               op.code == Opcode::start || (is_access(op) && (op.rank > 0 || op.mask));
    }

    [[nodiscard]] std::string type_name(Type type) const override {
        return name_of(type.is_bool() && type.is_vector() ? type.with(Scalar::i32) : type);
    }

    [[nodiscard]] std::string literal(Constant constant) const override {
        const Type type = constant.type;
        if (type.is_vector()) {
            const Constant scalar{type.scalar, constant.bits};
            return format("({})({})", type_name(type),
                          type.is_bool() ? std::to_string(-constant.integer()) : literal(scalar));
        }
        if (type.is_bool()) return constant.bits != 0 ? "true" : "false";
        if (type.is_float() && std::isfinite(constant.real())) return finite_literal(constant);
        if (type.scalar == Scalar::f64)
            return format("as_double({:#x}UL + UNSEEN_ZERO)", constant.bits);
        if (type.scalar == Scalar::f32) {
            return format("as_float({:#x}U + UNSEEN_ZERO)",
                          std::bit_cast<unsigned>(static_cast<float>(constant.real())));
        }
        if (type.scalar_bytes() < 4) return format("({}){}", type_name(type), constant.integer());
        const bool is_long = type.scalar_bytes() == 8;
        if (!type.is_signed()) return format("{}U{}", constant.bits, is_long ? "L" : "");
        if (constant.bits == ~std::uint64_t{0} << (type.scalar_bits() - 1))
            return is_long ? "LONG_MIN" : "INT_MIN";
        return format("{}{}", constant.integer(), is_long ? "L" : "");
    }

    [[nodiscard]] std::string converted(const std::string& code, Type from, Type to) const {
        if (type_name(from) == type_name(to)) return code;
        return to.is_vector() ? format("CONVERT({}, {})", type_name(to), code)
                              : format("({})({})", type_name(to), code);
    }

    /// The vector that comparing two of these gives, and that `?:` on them takes.
    [[nodiscard]] static Type mask_for(Type type) {
        return type.with(integer_of(type.is_bool() ? 4 : type.scalar_bytes(), true));
    }

    [[nodiscard]] std::string expression(const Op& op) override {
        const Type result = type(op.result());
        const auto operand = [&](int which) { return use(op.operands[which]); };
        switch (op.code) {
        case Opcode::add:
        case Opcode::subtract:
        case Opcode::multiply:
        case Opcode::negate:
        case Opcode::shift_left:
        case Opcode::shift_right:
        case Opcode::divide:
        case Opcode::remainder:
        case Opcode::bit_and:
        case Opcode::bit_or:
        case Opcode::bit_xor: return arithmetic(op);
        case Opcode::bit_not:
            return result == Scalar::boolean ? "!" + operand(0)
                                             : narrowed("~" + operand(0), result);
        case Opcode::multiply_add: return format("multiply_add({})", list(op.operands));
        case Opcode::minimum:
            return narrowed(format("{1} < {0} ? {1} : {0}", operand(0), operand(1)), result);
        case Opcode::maximum:
            return narrowed(format("{0} < {1} ? {1} : {0}", operand(0), operand(1)), result);
        case Opcode::equal:
        case Opcode::not_equal:
        case Opcode::less:
        case Opcode::less_equal:
        case Opcode::in_range: return comparison(op);
        case Opcode::select: return selection(op);
        case Opcode::convert: return conversion(op.operands[0], result);
        case Opcode::reinterpret:
            return format("as_{}({})", type_name(result), bare(op.operands[0]));
        case Opcode::from_half:
        case Opcode::to_half:
            return format("{}_HALF{}({})", op.code == Opcode::to_half ? "TO" : "FROM", result.width,
                          bare(op.operands[0]));
        case Opcode::builtin: return format("{}({})", function_for(op), list(op.operands));
        case Opcode::compose: return composition(op);
        case Opcode::extract: return extraction(op);
        case Opcode::shuffle:
            return format("SHUFFLE({}, {}, {}, ({}))", result.width,
                          name_of(unsigned_like(mask_for(result)).scalar), list(op.operands),
                          fmt::join(op.offsets, ", "));
        case Opcode::permute: return format("PERMUTE({})", list(op.operands));
        case Opcode::sign_bits:
            return format("sign_bits{}({})", type(op.operands[0]).width, bare(op.operands[0]));
        case Opcode::any:
            if (!type(op.operands[0]).is_vector()) return bare(op.operands[0]);
            return format("sign_bits{}({}) != 0", type(op.operands[0]).width, bare(op.operands[0]));
        case Opcode::start:
            return format("{}({}, {})", result.is_vector() ? "STARTS" : "START", operand(0),
                          starts.size());
        case Opcode::lane:
            if (result.width <= lanes) return "LANE_NUMBERS";
            return format("({})({})", type_name(result),
                          fmt::join(std::views::iota(0, result.width), ", "));
        case Opcode::work_item:
            return format("({})get_{}({})", type_name(result), name_of(op.get<WorkItemIndex>()),
                          op.number);
        case Opcode::load: return load(op);
        case Opcode::atomic:
            return format("{}_{}((volatile {} {}*)({}), {})",
                          result.scalar_bytes() == 8 ? "atom" : "atomic", name_of(op.get<Atomic>()),
                          space_of(op), type_name(result), pointer(op), list(data_of(op)));
        default: return format("{}({}, {})", macro_for(op), name(op.memory), list(op.operands));
        }
    }

    /// C computes narrow scalars as `int`s.
    [[nodiscard]] std::string narrowed(const std::string& code, Type type) const {
        const bool is_promoted = !type.is_vector() && !type.is_bool() && type.scalar_bytes() < 4;
        return is_promoted ? converted(code, Scalar::i32, type) : code;
    }

    [[nodiscard]] std::string arithmetic(const Op& op) const {
        const Type result = type(op.result());
        const bool is_narrow = !result.is_vector() && result.scalar_bytes() < 4;
        const bool may_overflow = op.code == Opcode::add || op.code == Opcode::subtract ||
                                  op.code == Opcode::multiply || op.code == Opcode::negate ||
                                  op.code == Opcode::shift_left;
        const bool wraps = result.is_integer() && may_overflow && !op.never_wraps &&
                           (result.is_signed() || is_narrow);
        const auto operand = [&](Value value) {
            if (!wraps) return use(value);
            return is_narrow ? "(uint)" + use(value)
                             : format("as_{}({})", type_name(unsigned_like(result)), bare(value));
        };
        std::string right = operand(op.operands.back());
        if (is_narrow && (op.code == Opcode::shift_left || op.code == Opcode::shift_right)) {
            right = format("({} & {})", right, result.scalar_bits() - 1);
        }
        const std::string code =
            op.code == Opcode::negate
                ? "-" + right
                : format("{} {} {}", operand(op.operands[0]), symbol_of(op.code), right);
        return wraps && !is_narrow ? format("as_{}({})", type_name(result), code)
                                   : narrowed(code, result);
    }

    [[nodiscard]] std::string comparison(const Op& op) const {
        const Type compared = type(op.operands[0]);
        const auto operand = [&](int which) {
            if (op.code != Opcode::in_range) return use(op.operands[which]);
            return format("as_{}({})", type_name(unsigned_like(compared)),
                          bare(op.operands[which]));
        };
        const std::string code = format("{} {} {}", operand(0), symbol_of(op.code), operand(1));
        return compared.is_vector() ? converted(code, mask_for(compared), type(op.result())) : code;
    }

    [[nodiscard]] std::string selection(const Op& op) const {
        const Type result = type(op.result());
        const Value condition = op.operands[0];
        const std::string test = type(condition).is_vector()
                                     ? converted(use(condition), type(condition), mask_for(result))
                                     : use(condition);
        return narrowed(format("{} ? {} : {}", test, use(op.operands[1]), use(op.operands[2])),
                        result);
    }

    [[nodiscard]] std::string conversion(Value value, Type to) const {
        const Type from = type(value);
        if (!to.is_vector()) return format("({}){}", type_name(to), use(value));
        if (to.is_bool())
            return converted(format("{} != {}", use(value), literal({from, 0})), mask_for(from),
                             to);
        return converted(from.is_bool() ? "-" + use(value) : bare(value), from, to);
    }

    /// maths.cl has its own of some functions, for whole vectors of lanes.
    [[nodiscard]] std::string function_for(const Op& op) const {
        using enum Builtin;
        static const std::set own{cos, exp, log, pow, sin, tan};
        const Builtin builtin = op.get<Builtin>();
        const Type result = type(op.result());
        const bool is_own = lanes > 1 && result.width == lanes && own.contains(builtin);
        return is_own ? format("{}_{}", name_of(builtin), name_of(result.scalar))
                      : name_of(builtin);
    }

    [[nodiscard]] std::string composition(const Op& op) const {
        const Type result = type(op.result());
        const bool is_splat = std::ranges::count(op.operands, op.operands[0]) == result.width;
        const std::string components = is_splat ? bare(op.operands[0]) : list(op.operands);
        if (result.is_bool() && is_splat)
            return format("({})(-(int)({}))", type_name(result), components);
        return format("{}({})({})", result.is_bool() ? "-" : "", type_name(result), components);
    }

    void declare(const Op& op) {
        const bool is_given = for_cpu && for_cpu->given.contains(op.memory);
        if (!is_given && symbols.memory(op.memory).space != Space::local) {
            return line("uchar {}[{}{}] ALIGNED{};", name(op.memory), size_in_bytes(op),
                        room_after.contains(op.memory) ? format(" + {}", room_after.at(op.memory))
                                                       : "",
                        op.skips_zeroing ? "" : " = {0}");
        }
        if (op.skips_zeroing) return;
        if (is_given)
            return line("__builtin_memset({}, 0, 1UL * {});", name(op.memory), size_in_bytes(op));
        line("CLEAR_LOCAL({});", name(op.memory));
    }

    [[nodiscard]] std::string extraction(const Op& op) const {
        const Type result = type(op.result());
        const std::string code =
            op.operands.size() == 1
                ? format("{}.s{:x}", use(op.operands[0]), op.number)
                : format("LANE({}, {})", result.is_bool() ? "int" : type_name(result),
                         list(op.operands));
        return result.is_bool() ? code + " != 0" : code;
    }

    [[nodiscard]] const char* space_of(const Op& access) const {
        return qualifier_of(symbols.memory(access.memory).space);
    }

    [[nodiscard]] std::string pointer(const Op& access) const {
        if (!symbols.memory(access.memory).choices.empty()) return use(access.operands[0]);
        if (symbols.integer(access.operands[0]) == 0) return name(access.memory);
        // A row's start is added first, so that it can leave a loop that looks elements up.
        const Op* sum = definitions.of(access.operands[0], Opcode::add);
        if (sum != nullptr && !access.in_bounds &&
            symbols.memory(access.memory).space == Space::global &&
            !accessed_type(symbols, access).is_vector() && !symbols.constant(sum->operands[1]))
            return format("{} + {} + {}", name(access.memory), use(sum->operands[1]),
                          use(sum->operands[0]));
        return format("{} + {}", name(access.memory), use(access.operands[0]));
    }

    /// The first arguments of the prelude's macros for memory.
    [[nodiscard]] std::string place_of(const Op& access, Type accessed) const {
        const std::string scalar = accessed.is_bool() ? "uchar" : name_of(accessed.scalar);
        const std::string start = format("{}, {}, {}", space_of(access), scalar, pointer(access));
        return access.rank == 0
                   ? start
                   : format("{}, {}, {}", start, use(access.operands[1]), access.number);
    }

    [[nodiscard]] std::string load(const Op& op) const {
        const Type result = type(op.result());
        if (is_look_up(op) && for_cpu)
            return format("LOOK_UP_{}({}, {}, {})", unit_of(result), result.width,
                          place_of(op, result), op.offsets.back());
        if (op.rank > 0) return format("GATHER({})", place_of(op, result));
        // `jam` has put a branch around a scalar that has a mask.
        if (op.mask && result.is_vector())
            return format("LOAD_{}({}, {})", unit_of(result), place_of(op, result), use(op.mask));
        if (result.is_vector()) return format("LOAD{}({})", result.width, place_of(op, result));
        return format("AT({}){}", place_of(op, result), result.is_bool() ? " != 0" : "");
    }

    void store(const Op& op) {
        const Value value = op.operands.back();
        const Type stored = type(value);
        const std::string place = place_of(op, stored);
        if (!stored.is_vector()) {
            line("{}AT({}) = {};", op.mask ? format("if ({}) ", bare(op.mask)) : "", place,
                 bare(value));
        } else if (op.rank > 0 && op.mask) {
            line("SCATTER_{}({}, {}, {}, {});",
                 stored.scalar_bytes() < 4 ? "SOME" : unit_of(stored), place,
                 name_of(type(op.operands[1]).scalar), use(value), use(op.mask));
        } else if (op.rank > 0) {
            line("SCATTER({}, {});", place, use(value));
        } else if (op.mask) {
            line("STORE_{}({}, {}, {});", unit_of(stored), place, use(value), use(op.mask));
        } else {
            line("STORE{}({}, {});", stored.width, place, bare(value));
        }
    }

    /// The host may see it only after later steps, so the position also tells the range's rank.
    void record_fault(const Op& op) {
        std::vector<std::string> arguments;
        for (const Value operand : op.operands) arguments.push_back(bare(operand));
        for (int axis = launch.rank; axis < 3; ++axis) arguments[1 + axis] = "-1";
        line("{}({});", macro_for(op), fmt::join(arguments, ", "));
    }

    void record_print(const Op& op) {
        std::string words;
        for (const Value value : op.operands)
            words += format(", PRINT{}({})", type(value).scalar_bytes(), bare(value));
        line("PRINT({}, {}){};", formats.index_of(op), argument_words(symbols, op), words);
    }

    /// There is room for one element even with an extent of zero, which C would refuse.
    [[nodiscard]] std::string size_in_bytes(const Op& declaration) const {
        std::string size =
            std::to_string(std::max(symbols.memory(declaration.memory).element_bytes, 1));
        for (const Value extent : declaration.operands)
            size += format(" * AT_LEAST_ONE({})", bare(extent));
        return size;
    }

    void statement(const Op& op) override {
        switch (op.code) {
        case Opcode::store: return store(op);
        case Opcode::prefetch: return line("PREFETCH({});", pointer(op));
        case Opcode::function: return call_function(op);
        case Opcode::barrier:
            if (op.number == 1) return line("BARRIER_UNLESS_CPU;");
            return line("barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);");
        case Opcode::print: return record_print(op);
        case Opcode::declare: return declare(op);
        default: return record_fault(op);
        }
    }

    const CompiledLaunch& launch;
    const Variant& variant;
    int lanes;
    const Tiling& tiling;
    PrintFormats formats;
    Definitions definitions{function.body};
    const std::optional<ForCpu>& for_cpu;
    std::vector<std::string> starts;
    std::map<std::int64_t, std::string> callees;
    std::map<MemoryId, int> room_after; ///< The bytes that a variable has beyond its own.
};

} // namespace

std::string entry_point(std::string name) {
    std::ranges::replace_if(
        name, [](unsigned char byte) { return byte > 127; }, '_');
    return "bacon_" + name;
}

std::string opencl_prelude(const Options& options) {
    const bool is_fast = !options.exact && !options.disabled.contains(Optimisation::builtins);
    return format("#define BACON_FAST_MATHS {}\n{}\n{}", is_fast ? 1 : 0,
#include "prelude.cl.inc"
                  ,
#include "maths.cl.inc"
    );
}

std::string print_opencl(const std::string& kernel, const CompiledLaunch& launch,
                         const Variant& variant, const std::vector<std::string>& files,
                         const std::optional<ForCpu>& for_cpu) {
    return OpenClPrinter(launch, variant, files, for_cpu).print(kernel);
}

} // namespace bacon::emit
