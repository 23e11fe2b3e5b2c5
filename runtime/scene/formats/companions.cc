#include "scene/formats/companions.hh"

#include "io/word_reader.hh"
#include "support/watching.hh"

#include <algorithm>

namespace Bacon::inline BACON_ABI::detail {
namespace {

namespace fs = std::filesystem;

/// One letter before a colon is a drive.
bool is_url(std::string_view name) {
    const std::size_t end =
        in_lower_case(name).find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789+-.");
    return end != name.npos && end > 1 && name[end] == ':';
}

bool is_there(const fs::path& path) {
    std::error_code ignored;
    return fs::exists(path, ignored);
}

fs::path in_any_case(fs::path found, const fs::path& name) {
    for (const fs::path& part : name) {
        fs::path next = found / part;
        std::error_code ignored;
        for (fs::directory_iterator entry(found / ".", ignored), end;
             entry != end && !is_there(next); entry.increment(ignored)) {
            if (in_lower_case(entry->path().filename().string()) == in_lower_case(part.string()))
                next = found / entry->path().filename();
        }
        found = next;
        if (!is_there(found)) return {};
    }
    return found;
}

/// Long enough for any real path.
std::string name_in_quotes(const std::string& name) { return excerpt(name, 200); }

} // namespace

fs::path find_companion(const fs::path& folder, const std::string& name, const char* role) {
    const std::string called = std::string("the ") + role + " " + name_in_quotes(name);
    if (is_url(name)) throw Problem{called + " is a URL, and only files are opened"};
    require_text(name);
    std::string slashed = name;
    std::ranges::replace(slashed, '\\', '/');
    const fs::path given = slashed;
    tell_watcher(folder / given);
    fs::path found = is_there(folder / name) ? folder / name : in_any_case(folder, given);
    // A whole path is mostly one of the machine that made the file.
    if (found.empty() && (given.is_absolute() || slashed.find(":/") == 1))
        found = in_any_case(folder, given.filename());
    if (found.empty()) throw Problem{called + " is missing"};
    // Reading a device or a pipe might never end.
    if (std::error_code ignored; !fs::is_regular_file(found, ignored))
        throw Problem{called + " is not a plain file"};
    return found;
}

void within(const std::string& place, const std::function<void()>& work) {
    try {
        work();
    } catch (const Problem& problem) {
        const std::string line = problem.line > 0 ? ":" + std::to_string(problem.line) : "";
        throw Problem{place + line + ": " + problem.cause};
    } catch (const Error& error) {
        throw Problem{place + ": " + error.what()};
    }
}

Texture TextureFiles::load(const fs::path& folder, const std::string& name, Encoding encoding) {
    const fs::path path = find_companion(folder, name, "texture");
    const std::pair key(path.lexically_normal(), encoding);
    if (!loaded.contains(key)) {
        within("the texture " + name_in_quotes(name),
               [&] { loaded.emplace(key, Textures::from(load_picture(path), encoding)); });
    }
    return loaded.at(key);
}

} // namespace Bacon::inline BACON_ABI::detail
