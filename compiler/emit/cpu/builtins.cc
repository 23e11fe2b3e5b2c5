// Only the functions that a variant calls are defined, since Clang reads them again for each
// kernel.
#include "emit/cpu/builtins.hh"

#include "emit/cpu/imports.hh"
#include "ir/walk.hh"

#include <fmt/ranges.h>

#include <bit>
#include <map>

namespace bacon::emit {

using namespace ir;
using fmt::format;

namespace {

constexpr std::array<std::string_view, 2> texts{
#include "builtins.cl.inc"
    ,
#include "exponentials.cl.inc"
};

/// The first paragraph of each text defines macros.
std::string shared_macros() {
    std::string joined;
    for (const std::string_view text : texts) joined += text.substr(0, text.find("\n\n") + 1);
    return joined;
}

/// The paragraph that defines a built-in function or a helper, if one does, less its comment.
std::string_view paragraph_for(std::string_view function) {
    for (const std::string_view text : texts) {
        const std::size_t found = text.find(format(" {}(T a", function));
        if (found == std::string_view::npos) continue;
        std::string_view onward = text.substr(text.rfind("\n\n", found) + 2);
        while (onward.starts_with("//")) onward.remove_prefix(onward.find('\n') + 1);
        return onward.substr(0, onward.find("\n\n"));
    }
    return "";
}

std::set<std::string_view> words_in(std::string_view code) {
    std::set<std::string_view> words;
    const auto is_letter = [](unsigned char byte) {
        return std::isalnum(byte) != 0 || byte == '_';
    };
    for (auto start = code.begin(); start != code.end();) {
        const auto end = std::find_if_not(start, code.end(), is_letter);
        words.emplace(start, end);
        start = std::find_if(end, code.end(), is_letter);
    }
    return words;
}

/// The arguments, each of which replaces the `{}` of the pattern.
std::string arguments_of(Builtin function, const std::string& pattern) {
    std::vector<std::string> arguments;
    for (const char name : std::string_view("abc").substr(0, arity_of(function)))
        arguments.push_back(format(fmt::runtime(pattern), name));
    return format("{}", fmt::join(arguments, ", "));
}

std::string signature_of(Builtin function) {
    using enum Builtin;
    const bool takes_int = function == ldexp || function == pown || function == rootn;
    return format("{} {}({})", function == ilogb ? 'N' : 'T', name_of(function),
                  takes_int ? "T a, N b" : arguments_of(function, "T {}"));
}

class BuiltinWriter {
  public:
    explicit BuiltinWriter(const Processor& processor) : processor(processor) {}

    std::string text = shared_macros();

    void define(Builtin function, Type type) {
        if (!is_new(name_of(function), type)) return;
        const Type computed{type.scalar, width_to_compute(function, type)};
        if (computed != type) {
            define(function, computed);
            return write(resized(function, type.width, computed), type);
        }
        const std::string code = definition_of(function, type);
        define_callees(code, name_of(function), type);
        write(code, type, import_of(function, type, processor).symbol);
    }

  private:
    bool is_new(std::string_view name, Type type) {
        return defined.emplace(name, type.scalar, type.width).second;
    }

    void define_callees(std::string_view code, std::string_view caller, Type type) {
        const std::set words = words_in(code);
        if (words.contains("D")) type = type.with(Scalar::f64);
        for (const std::string_view word : words) {
            if (word == caller) continue;
            if (const auto callee = named<Builtin>(word)) {
                define(*callee, type);
            } else if (const auto helper = paragraph_for(word);
                       !helper.empty() && is_new(word, type)) {
                define_callees(helper, word, type);
                write(helper, type);
            }
        }
    }

    /// Only a vector of 16 bytes or more that fits a register is passed in one.
    [[nodiscard]] int width_to_compute(Builtin function, Type type) const {
        const int most = std::min(4 * processor.lanes / type.scalar_bytes(), 16);
        const int least = is_from_library(function) ? most : 16 / type.scalar_bytes();
        if (type.is_vector() && type.width > most) return type.width == 3 ? 4 : type.width / 2;
        if (type.is_vector()) return std::max(type.width == 3 ? 4 : type.width, least);
        // A scalar must give the same bits as a component of a vector.
        const bool has_vectors = defined.contains({name_of(function), type.scalar, most});
        return is_from_library(function) && has_vectors ? most : 1;
    }

    /// Splits the arguments in halves, or repeats their components.
    [[nodiscard]] static std::string resized(Builtin function, int width, Type computed) {
        const auto call = [&](const std::string& pattern) {
            return format("{}({})", name_of(function), arguments_of(function, pattern));
        };
        const auto components = [&](int count) {
            std::string digits = ".s";
            for (int i = 0; i < count; ++i) digits += format("{:x}", i % width);
            return digits;
        };
        std::string result;
        if (width > computed.width) {
            result = format("({})({}, {})", function == Builtin::ilogb ? 'N' : 'T', call("{}.lo"),
                            call("{}.hi"));
        } else if (width == 1) {
            result = call(format("({})({{}})", name_of(computed))) + ".s0";
        } else {
            result = call("{}" + components(computed.width)) + components(width);
        }
        return format("DEFINE {} {{ return {}; }}", signature_of(function), result);
    }

    [[nodiscard]] std::string definition_of(Builtin function, Type type) const {
        if (const std::string_view own = paragraph_for(name_of(function)); !own.empty())
            return std::string(own);
        const std::string_view failure = import_of(function, type, processor).failure;
        if (failure.empty()) return signature_of(function) + " IMPORT(SYMBOL);";
        return format(R"(T usual_{0}({1}) IMPORT(SYMBOL);
{2} rare_{0}({3}) IMPORT("{4}");
DEFINE {5} {{
    T result = usual_{0}({6});
    const I fails = {7};
    if (IS_RARELY_TRUE(fails)) {{
        _Pragma("nounroll") for (int i = 0; i < WIDTH; ++i)
            if (fails[i]) result[i] = rare_{0}({8});
    }}
    return result;
}})",
                      name_of(function), arguments_of(function, "T {}"), name_of(Type(type.scalar)),
                      arguments_of(function, name_of(Type(type.scalar)) + " {}"),
                      import_of(function, type.scalar, processor).symbol, signature_of(function),
                      arguments_of(function, "{}"), failure, arguments_of(function, "{}[i]"));
    }

    void write(std::string_view code, Type type, std::string_view symbol = "") {
        const auto integers = [&](int bytes, bool is_signed) {
            return name_of(type.with(integer_of(bytes, is_signed)));
        };
        const int bytes = type.scalar_bytes();
        const std::string widest =
            format("{} __int128 {}", type.is_signed() ? "signed" : "unsigned",
                   type.is_vector() ? "__attribute__((ext_vector_type(WIDTH)))" : "");
        const std::map<std::string_view, std::string> macros{
            {"T", name_of(type)},
            {"I", integers(bytes, true)},
            {"U", integers(bytes, false)},
            {"N", integers(4, true)},
            {"D", name_of(type.with(Scalar::f64))},
            {"DOUBLE_SIZED", bytes == 8 ? widest : integers(2 * bytes, type.is_signed())},
            {"BITS", std::to_string(type.scalar_bits())},
            {"WIDTH", std::to_string(type.width)},
            {"TO", type.is_vector() ? "__builtin_convertvector" : "CAST"},
            {"EITHER", type.is_vector() ? "__builtin_reduce_or" : ""},
            {"IS_SIGNED", type.is_signed() ? "1" : "0"},
            {"SYMBOL", format("\"{}\"", symbol)}};
        for (const auto& [name, value] : macros) text += format("#define {} {}\n", name, value);
        text += format("{}\n", code);
        for (const auto& macro : macros) text += format("#undef {}\n", macro.first);
    }

    const Processor& processor;
    std::set<std::tuple<std::string, Scalar, int>> defined;
};

} // namespace

std::string define_builtins(const Variant& variant, const Processor& processor) {
    using enum Builtin;
    // The widest come first, so that a scalar can tell whether there are vectors.
    std::multimap<int, std::pair<Builtin, Scalar>, std::greater<>> calls{{1, {clz, Scalar::i32}}};
    static const std::set in_maths_cl{cos, exp, log, pow, sin, tan};
    bool has_maths_in_lanes = false;
    walk(variant.work_item.body, [&](const Op& op) {
        if (op.code != Opcode::builtin) return;
        const Builtin function = op.get<Builtin>();
        const Type type = variant.symbols.type(op.operands[0]);
        calls.insert({type.width, {function, type.scalar}});
        has_maths_in_lanes |=
            variant.lanes > 1 && type.width == variant.lanes && in_maths_cl.contains(function);
    });
    BuiltinWriter writer(processor);
    if (has_maths_in_lanes) {
        // maths.cl calls these.
        for (const Builtin function : {cos, fabs, floor, log, pow, sin, tan})
            writer.define(function, {Scalar::f32, processor.lanes});
        for (const Builtin function : {cos, fabs, floor, rint, sin})
            writer.define(function, {Scalar::f64, processor.lanes});
    }
    for (const auto& [width, call] : calls) writer.define(call.first, {call.second, width});
    return format("#define BACON_MACHINE_CODE\n{}{}",
                  has_maths_in_lanes ? "" : "#define BACON_WITHOUT_MATHS\n", writer.text);
}

} // namespace bacon::emit
