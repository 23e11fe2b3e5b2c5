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

constexpr std::string_view builtins_text =
#include "builtins.cl.inc"
    ;

/// The paragraph of builtins.cl that defines the function, if one does.
std::string_view paragraph_for(Builtin function) {
    const std::size_t found = builtins_text.find(format(" {}(T a", name_of(function)));
    if (found == std::string_view::npos) return "";
    const std::string_view onward = builtins_text.substr(builtins_text.rfind("\n\n", found) + 2);
    return onward.substr(0, onward.find("\n\n"));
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

    std::string text{builtins_text.substr(0, builtins_text.find("\n\n") + 1)};

    void define(Builtin function, Type type) {
        if (!defined.emplace(function, type.scalar, type.width).second) return;
        const Type computed{type.scalar, width_to_compute(function, type)};
        if (computed != type) {
            define(function, computed);
            return write(resized(function, type.width, computed), function, type);
        }
        const std::string code = definition_of(function, type);
        const std::set words = words_in(code);
        for (const std::string_view word : words) {
            if (const auto callee = named<Builtin>(word); callee && callee != function)
                define(*callee, words.contains("D") ? type.with(Scalar::f64) : type);
        }
        write(code, function, type);
    }

  private:
    /// Only a vector of 16 bytes or more that fits a register is passed in one.
    [[nodiscard]] int width_to_compute(Builtin function, Type type) const {
        const int most = std::min(4 * processor.lanes / type.scalar_bytes(), 16);
        const int least = is_from_library(function) ? most : 16 / type.scalar_bytes();
        if (type.is_vector() && type.width > most) return type.width == 3 ? 4 : type.width / 2;
        if (type.is_vector()) return std::max(type.width == 3 ? 4 : type.width, least);
        // A scalar must give the same bits as a component of a vector.
        const bool has_vectors = defined.contains({function, type.scalar, most});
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
        if (const std::string_view own = paragraph_for(function); !own.empty())
            return std::string(own);
        const std::string_view failure = import_of(function, type, processor).failure;
        if (failure.empty()) return signature_of(function) + " IMPORT(SYMBOL);";
        return format(R"(T usual_{0}({1}) IMPORT(SYMBOL);
{2} rare_{0}({3}) IMPORT("{4}");
DEFINE {5} {{
    T result = usual_{0}({6});
    const I fails = {7};
    if (__builtin_expect(__builtin_reduce_or(fails) != 0, 0)) {{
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

    void write(const std::string& code, Builtin function, Type type) {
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
            {"IS_SIGNED", type.is_signed() ? "1" : "0"},
            {"SYMBOL", format("\"{}\"", import_of(function, type, processor).symbol)}};
        for (const auto& [name, value] : macros) text += format("#define {} {}\n", name, value);
        text += code + "\n";
        for (const auto& macro : macros) text += format("#undef {}\n", macro.first);
    }

    const Processor& processor;
    std::set<std::tuple<Builtin, Scalar, int>> defined;
};

} // namespace

std::string define_builtins(const Variant& variant, const Processor& processor) {
    using enum Builtin;
    // The widest come first, so that a scalar can tell whether there are vectors.
    std::multimap<int, std::pair<Builtin, Scalar>, std::greater<>> calls{{1, {clz, Scalar::i32}}};
    bool has_maths_in_lanes = false;
    walk(variant.work_item.body, [&](const Op& op) {
        if (op.code != Opcode::builtin) return;
        const Builtin function = op.get<Builtin>();
        const Type type = variant.symbols.type(op.operands[0]);
        calls.insert({type.width, {function, type.scalar}});
        has_maths_in_lanes |=
            variant.lanes > 1 && type.width == variant.lanes && is_from_library(function);
    });
    BuiltinWriter writer(processor);
    if (has_maths_in_lanes) {
        // maths.cl calls these.
        for (const Builtin function : {cos, fabs, log, pow, sin})
            writer.define(function, {Scalar::f32, processor.lanes});
        writer.define(rint, {Scalar::f64, processor.lanes});
    }
    for (const auto& [width, call] : calls) writer.define(call.first, {call.second, width});
    return format("#define BACON_MACHINE_CODE\n{}{}",
                  has_maths_in_lanes ? "" : "#define BACON_WITHOUT_MATHS\n", writer.text);
}

} // namespace bacon::emit
