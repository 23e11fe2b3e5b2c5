#include "emit/wrapper/hidden_class.hh"

#include <fmt/format.h>

namespace bacon::emit {
namespace {

struct Row {
    CHeader header;
    std::string_view names;
};

constexpr Row c_library[]{
#define C_HEADER(header, guard, names) {{header, #guard}, names},
#include "emit/wrapper/c_library.def"
};

constexpr std::string_view variant_suffixes[]{"",     "f",    "l",  "f32", "f64", "f128",
                                              "f32x", "f64x", "64", "_r",  "_l",  "_unlocked"};

} // namespace

std::optional<CHeader> header_that_hides(std::string_view name) {
    for (const std::string_view suffix : variant_suffixes) {
        if (!name.ends_with(suffix)) continue;
        const std::string word = fmt::format(" {} ", name.substr(0, name.size() - suffix.size()));
        for (const Row& row : c_library)
            if (row.names.find(word) != std::string_view::npos) return row.header;
    }
    return std::nullopt;
}

// The name expands to `bacon_class_NAME`, which before a bracket expands again, and must then give
// the plain name. It gets that from inside `BACON_PLAIN_NAME`: a macro does not expand inside
// itself, so there the name's own expansion has one comma fewer, and picks its next entry.
std::string reveal_class(const std::string& name, const std::string& real_class,
                         const CHeader& header, const std::string& otherwise) {
    // It must come before the macro, as it has `floor<T>(...)` and `round<T>(...)`.
    const char* templates = header.name == "<cmath>" ? "#include <chrono>\n" : "";
    return fmt::format(R"(
// {2} hides the class. These macros make `{0}` the class, and leave `{0}(...)` a call.
// To do without them, write `#undef {0}` after including this file.
#ifdef {3}
#include {2}
{6}class bacon_class_{0} : public {1} {{
  public:
    using {1}::{1};
}};
#define BACON_THIRD_OF(first, second, third, ...) third
#define BACON_THIRD(...) BACON_THIRD_OF(__VA_ARGS__)
#define BACON_PLAIN_{0}() , {0}
#define bacon_class_{0}(...) BACON_THIRD(, BACON_PLAIN_{0}(), )(__VA_ARGS__)
#undef {0}
#define {0} BACON_THIRD(BACON_PLAIN_{0}(), bacon_class_{0}, {0}, )
{4}{5}#endif
)",
                       name, real_class, header.name, header.guard,
                       otherwise.empty() ? "" : "#else\n", otherwise, templates);
}

} // namespace bacon::emit
