// Host code is written in <Bacon/detail/Host.hh>, with `host` for its namespace.
#include "emit/host.hh"

#include "analysis/loops.hh"
#include "emit/printer.hh"
#include "emit/quote.hh"

#include <cmath>

namespace bacon::emit {

using namespace ir;
using fmt::format;

namespace {

constexpr int largest_stack_variable = 16384;

std::string part_in_method(int parameter, const Path& path) {
    std::string object = parameter == Caller::result ? "result" : format("argument{}", parameter);
    for (const PathStep& member : path) {
        if (member.is_hidden) object = format("::Bacon::detail::Trees::view({})", object);
        object += "." + member.name;
    }
    return object;
}

class HostPrinter : public Printer {
  public:
    HostPrinter(const Program& program, std::string tables, const Caller& caller,
                const std::vector<std::string>& files, bool is_oracle)
        : Printer(program.kernel.symbols, program.kernel.host, files), program(program),
          tables(std::move(tables)), caller(caller), is_oracle(is_oracle) {
        walk(function.body, [&](const Op& op) {
            if (op.code == Opcode::set_result && symbols.memory(op.memory).rank > 0)
                returned.insert(op.memory);
            if (op.code == Opcode::piece && !op.operands.empty())
                walk(op, [&](const Op& inner) { pinned.insert(&inner); });
        });
        if (program.kernel.has_steps) sparse = analysis::sparse_accesses(symbols, function.body);
        for (const CompiledLaunch& launch : program.launches) {
            for (const CompiledLaunch& merge : launch.merge)
                for (const Buffer& buffer : merge.buffers) merged.insert(buffer.memory);
        }
    }

    std::string print() {
        line("namespace host = ::Bacon::detail::host;");
        line("::Bacon::detail::Call call({}, {}::info);", caller.object, tables);
        if (!program.launches.empty()) line("::Bacon::detail::Grid grid(call);");
        if (count_ops(function.body, [](const Op& op) {
                return op.has(Call::reach_open) || op.has(Call::reach_is_shared);
            }) > 0)
            line("::Bacon::detail::Reach& reach = call.reach();");
        if (is_oracle) line("host::Oracle oracle(call, {}::info);", tables);
        for (const bool written : {true, false}) {
            for (MemoryId id{0}; id.index < std::ssize(symbols.memories); ++id.index) {
                if (program.written.contains(id) == written) introduce(id);
            }
        }
        if (program.deferred) {
            line("host::Deferred<{}> {}(call, {});", symbols.memory(program.deferred).element_bytes,
                 name(program.deferred), program.deferred.index);
        }
        print_body();
        line("{}.finish();", is_oracle ? "oracle" : "call");
        return text;
    }

  private:
    /// Names a memory that no op declares.
    void introduce(MemoryId id) {
        const Memory& memory = symbols.memory(id);
        const auto argument = [&] { return caller.part(memory.parameter, memory.path); };
        if (memory.space == Space::table) {
            if (count_ops(function.body, [&](const Op& op) { return op.memory == id; }) == 0)
                return;
            line("static const unsigned char {}[] = {};", name(id), contents(id));
        } else if (memory.space == Space::argument) {
            line("[[maybe_unused]] const auto* {} = host::bytes_of({});", name(id), argument());
        } else if (memory.space == Space::global && memory.parameter >= 0) {
            if (!memory.path.empty() && memory.path.back().is_hidden && !is_used(id)) return;
            line("[[maybe_unused]] host::Array {}(call.bind({}, {}, {}, {}));", name(id),
                 emit::quoted(memory.name), argument(), memory.rank,
                 access_of(program.read.contains(id), program.written.contains(id)));
        }
    }

    /// Some parts of a mesh or a scene are made only when a kernel asks for them.
    [[nodiscard]] bool is_used(MemoryId id) const {
        const auto takes = [&](const CompiledLaunch& launch) {
            return std::ranges::count(launch.buffers, id, &Buffer::memory) > 0;
        };
        return program.read.contains(id) || std::ranges::any_of(program.launches, takes) ||
               count_ops(function.body, [&](const Op& op) { return op.memory == id; }) > 0;
    }

    [[nodiscard]] static std::string access_of(bool reads, bool writes) {
        return format("host::Access::{}", !writes ? "read" : reads ? "read_write" : "write");
    }

    [[nodiscard]] std::string type_name(Type type) const override {
        if (!type.is_integer()) return name_of(type);
        return format("::std::{}int{}_t", type.is_signed() ? "" : "u", type.scalar_bits());
    }

    [[nodiscard]] std::string literal(Constant constant) const override {
        const Type type = constant.type;
        if (type.is_bool()) return constant.bits != 0 ? "true" : "false";
        if (type.is_float() && std::isfinite(constant.real())) return finite_literal(constant);
        if (type.is_float())
            return format("{}(host::reinterpret<double>({:#x}ULL))", name_of(type), constant.bits);
        if (type == Scalar::i32 && constant.integer() != INT32_MIN)
            return std::to_string(constant.integer());
        if (constant.integer() == INT64_MIN)
            return format("{}({:#x}ULL)", type_name(type), constant.bits);
        return format("{}({})", type_name(type), constant.integer());
    }

    [[nodiscard]] std::pair<std::string, std::string> frame_of(const Op& op) const override {
        if (op.code == Opcode::piece && op.operands.empty())
            return {"oracle.run_members([&] ", ");"};
        if (op.code == Opcode::piece) {
            return {format("host::share({}, [={}](::std::int64_t piece) ", list(op.operands),
                           pinned_addresses(op)),
                    ");"};
        }
        return {analysis::may_be_endless(symbols, op) ? "for (;; host::go_on()) " : "for (;;) ",
                ""};
    }

    /// Captures that stand for the memories, so that no thread has to ask where they are.
    [[nodiscard]] std::string pinned_addresses(const Op& piece) const {
        std::map<MemoryId, bool> is_written;
        walk(piece, [&](const Op& op) {
            if (is_access(op)) is_written[op.memory] |= is_write(op);
        });
        std::string captures;
        for (const auto& [id, writes] : is_written)
            captures += format(", {} = {}", name(id), start_of(id, writes ? "write" : "read"));
        return captures;
    }

    [[nodiscard]] std::string expression(const Op& op) override {
        const std::string result = type_name(type(op.result()));
        switch (op.code) {
        case Opcode::convert:
        case Opcode::reinterpret:
            return format("host::{}<{}>({})", name_of(op.code), result, list(op.operands));
        case Opcode::builtin:
            return format("::Bacon::detail::builtin::{}({})", name_of(op.get<Builtin>()),
                          list(op.operands));
        case Opcode::select:
            return format("{} ? {} : {}", use(op.operands[0]), use(op.operands[1]),
                          use(op.operands[2]));
        case Opcode::multiply_add:
            return format("{} * {} + {}", use(op.operands[0]), use(op.operands[1]),
                          use(op.operands[2]));
        case Opcode::work_item: return "piece";
        case Opcode::extent: return format("{}.extent({})", name(op.memory), op.number);
        case Opcode::runtime: return runtime_call(op);
        case Opcode::load: {
            std::string value = format("host::load<{}>({})", result, pointer(op, "read"));
            if (symbols.memory(op.memory).space != Space::argument) return value;
            return format("host::argument(call, {}, {})",
                          emit::quoted(symbols.memory(op.memory).name), value);
        }
        default: return format("host::{}({})", name_of(op.code), list(op.operands));
        }
    }

    [[nodiscard]] std::string runtime_call(const Op& op) const {
        const std::string_view function = name_of(op.get<Call>());
        const std::string arguments = list(op.operands);
        if (op.has(Call::grid_use))
            return format("grid.use({0}::launch_{1}::info, {0}::launch_{1}::tilings)", tables,
                          arguments);
        if (op.has(Call::call_merge)) {
            return format(
                "call.merge({}::launch_{}::merge::info, {{{}}}, {{0{}}})", tables,
                bare(op.operands[0]), list({op.operands.begin() + 1, op.operands.end()}),
                buffers_of(program.launches[*symbols.integer(op.operands[0])].merge.front()));
        }
        if (op.has(Call::deferred_take))
            return format("{}.take({}, {})", name(program.deferred), name(op.memory), arguments);
        if (!op.memory) return format("{}({})", function, arguments);
        if (function.starts_with("array.") || function.starts_with("list."))
            return format("{}{}({})", name(op.memory), function.substr(function.find('.')),
                          arguments);

        return format("{}({}, {{{}}})", function,
                      op.has(Call::call_check_extents) ? described(op)
                                                       : name(op.memory) + ".buffer()",
                      arguments);
    }

    [[nodiscard]] bool is_array(MemoryId id) const {
        const Memory& memory = symbols.memory(id);
        if (memory.space != Space::variable)
            return memory.space == Space::global || memory.space == Space::list;
        return memory.rank > 0 || memory.element_bytes > largest_stack_variable;
    }

    [[nodiscard]] std::string start_of(MemoryId id, const char* use) const {
        return is_array(id) || merged.contains(id) ? format("{}.{}()", name(id), use) : name(id);
    }

    [[nodiscard]] std::string pointer(const Op& access, const char* use) const {
        const Address address = address_of(access);
        if (sparse.contains(&access) && !address.indices.empty())
            return format("{0}.read_at({1} * {2}, {2}) + {3}", name(access.memory),
                          element_of(address), address.element_bytes, Printer::use(address.offset));
        return format("{} + {}",
                      pinned.contains(&access) ? name(access.memory) : start_of(access.memory, use),
                      offset_of(address));
    }

    [[nodiscard]] std::string element_of(const Address& address) const {
        std::string element = format("::std::int64_t{{{}}}", bare(address.indices[0]));
        for (std::size_t i = 1; i < address.indices.size(); ++i)
            element =
                format("({} * {} + {})", element, use(address.extents[i]), use(address.indices[i]));
        return element;
    }

    [[nodiscard]] std::string offset_of(const Address& address) const {
        if (address.indices.empty()) return use(address.offset);
        return format("{} + {} * {}", use(address.offset), element_of(address),
                      address.element_bytes);
    }

    [[nodiscard]] std::string described(const Op& op) const {
        const Memory& memory = symbols.memory(op.memory);
        return format("{}, {}", emit::quoted(memory.name),
                      site_of(memory.where.line != 0 ? memory.where : op.where, files));
    }

    void declare(const Op& op) {
        const Memory& memory = symbols.memory(op.memory);
        const std::string extents = op.operands.empty() ? "1" : list(op.operands);
        if (!is_array(op.memory) && merged.contains(op.memory)) {
            line("host::Target<{}> {}(call, {});", memory.element_bytes, name(op.memory),
                 op.memory.index);
        } else if (!is_array(op.memory)) {
            line("[[maybe_unused]] char {}[{}] = {{}};", name(op.memory),
                 std::max(memory.element_bytes, 1));
        } else if (memory.is_view) {
            line("host::Array {};", name(op.memory));
        } else if (memory.space == Space::list && is_oracle) {
            line("host::SerialList {}(call, oracle, {}, {});", name(op.memory), described(op),
                 memory.element_bytes);
        } else if (memory.space == Space::list) {
            line("[[maybe_unused]] host::Array {}(call.list({}, {}));", name(op.memory),
                 described(op), memory.element_bytes);
        } else if (memory.space == Space::variable && !returned.contains(op.memory) &&
                   !merged.contains(op.memory)) {
            line("host::Variable {}(call, {}::info, {}, {}, {{{}}});", name(op.memory), tables,
                 described(op), memory.element_bytes, extents);
        } else {
            line("[[maybe_unused]] host::Array {}(call.allocate({}, {}, {{{}}}, "
                 "host::Contents::{}));",
                 name(op.memory), described(op), memory.element_bytes, extents,
                 op.skips_zeroing || memory.is_unzeroed ? "any" : "zero");
        }
    }

    void set_result(const Op& op) {
        const Memory& memory = symbols.memory(op.memory);
        const std::string result = caller.part(Caller::result, op.get<Path>());
        if (!op.operands.empty())
            return line("{}.share_part_with({}, {}, {{{}}});", name(op.memory), result,
                        bare(op.operands.front()),
                        list({op.operands.begin() + 1, op.operands.end()}));
        if (memory.rank > 0 || memory.space == Space::list)
            return line("{}.share_with({});", name(op.memory), result);
        line("host::assign({}, {});", result, start_of(op.memory, "read"));
    }

    void launch(const Op& op) {
        const CompiledLaunch& compiled = program.launches[op.number];
        const std::size_t fixed = compiled.specialised.size();
        for (std::size_t i = 0; i < fixed; ++i) line("call.specialise({});", bare(op.operands[i]));
        std::string arguments = "is_packing" + buffers_of(compiled);
        for (std::size_t i = fixed; i < op.operands.size(); ++i)
            arguments += ", " + bare(op.operands[i]);
        line("for (int is_packing = grid.launches() - 1; is_packing >= 0; --is_packing) {{");
        line("  call.launch(grid.shape(is_packing != 0), {{{}}}{});", arguments,
             compiled.roles.empty() ? "" : ", &grid");
        line("}}");
    }

    [[nodiscard]] std::string buffers_of(const CompiledLaunch& launch) const {
        std::string arguments;
        for (const Buffer& buffer : launch.buffers)
            arguments += format(", {}.argument({})", name(buffer.memory), access_in_launch(buffer));
        return arguments;
    }

    void store(const Op& op) {
        const Value value = op.operands.back();
        if (sparse.contains(&op) && op.rank > 0)
            return line("{}.poke({}, {});", name(op.memory), offset_of(address_of(op)),
                        bare(value));
        const bool is_whole = !is_array(op.memory) &&
                              symbols.memory(op.memory).element_bytes == type(value).scalar_bytes();
        line("host::store({}, {});", pointer(op, is_whole ? "overwrite" : "write"), bare(value));
    }

    [[nodiscard]] static std::string access_in_launch(const Buffer& buffer) {
        if (!buffer.holds_panels) return access_of(buffer.is_read, buffer.is_written);
        return format("is_packing != 0 ? {} : {}", access_of(false, true), access_of(true, false));
    }

    void statement(const Op& op) override {
        if (op.has(Call::grid_use) && !caller.before_step.empty()) line("{}", caller.before_step);
        switch (op.code) {
        case Opcode::declare: return declare(op);
        case Opcode::store: return store(op);
        case Opcode::set_result: return set_result(op);
        case Opcode::launch: return launch(op);
        case Opcode::fault:
            return line("host::fail(call, {}{}{});", op.number, op.operands.empty() ? "" : ", ",
                        list(op.operands));
        case Opcode::print:
            if (program.kernel.has_steps) line("call.check_steps();");
            return line("host::print({}{}{});", emit::quoted(op.get<Format>().text),
                        op.operands.empty() ? "" : ", ", list(op.operands));
        default: return line("{};", runtime_call(op));
        }
    }

    const Program& program;
    std::string tables;
    const Caller& caller;
    bool is_oracle;
    std::set<MemoryId> returned;
    std::set<MemoryId> merged;  ///< What the launches that merge copies take.
    std::set<const Op*> pinned; ///< The ops that use `pinned_addresses`.
    std::set<const Op*> sparse; ///< Those that ask for one element, and not for its array.
};

} // namespace

std::string site_of(Location where, const std::vector<std::string>& files) {
    return format("{{{}, {}}}", emit::quoted(files[where.file]), where.line);
}

Caller caller_of_method() { return {"*this", part_in_method}; }

std::string print_host(const Program& program, const std::string& tables, const Caller& caller,
                       const std::vector<std::string>& files, const Options& options) {
    return HostPrinter(program, tables, caller, files, options.oracle).print();
}

} // namespace bacon::emit
