#pragma once

#include <llvm/Support/JSON.h>

#include <stdexcept>

namespace bacon::lsp {

using Json = llvm::json::Value;
using JsonArray = llvm::json::Array;
using JsonObject = llvm::json::Object;

/// Null if it is missing. `path` has a dot between the names of nested fields.
inline const Json& field(const Json& value, llvm::StringRef path) {
    static const Json null = nullptr;
    if (path.empty()) return value;
    const auto [name, rest] = path.split('.');
    const Json* inner = value.getAsObject() ? value.getAsObject()->get(name) : nullptr;
    return inner != nullptr ? field(*inner, rest) : null;
}

// These two throw if the field is missing, or of another type.

inline std::string text_field(const Json& value, llvm::StringRef path) {
    if (const auto text = field(value, path).getAsString()) return text->str();
    throw std::invalid_argument(path.str() + " must be a string");
}

inline std::int64_t number_field(const Json& value, llvm::StringRef path) {
    if (const auto number = field(value, path).getAsInteger()) return *number;
    throw std::invalid_argument(path.str() + " must be an integer");
}

/// Empty if it is missing.
inline const JsonArray& list_field(const Json& value, llvm::StringRef path) {
    static const JsonArray none;
    const JsonArray* list = field(value, path).getAsArray();
    return list != nullptr ? *list : none;
}

/// For text from a file, which may not be UTF-8.
inline Json json_text(const std::string& text) {
    return llvm::json::isUTF8(text) ? text : llvm::json::fixUTF8(text);
}

/// On one line.
inline std::string to_text(const Json& value) {
    std::string text;
    llvm::raw_string_ostream(text) << value;
    return text;
}

/// Null if it is not JSON.
inline Json parse_json(llvm::StringRef text) {
    llvm::Expected<Json> value = llvm::json::parse(text);
    if (value) return std::move(*value);
    llvm::consumeError(value.takeError());
    return nullptr;
}

} // namespace bacon::lsp
