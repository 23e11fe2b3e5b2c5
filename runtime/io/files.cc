#include "io/files.hh"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <fstream>
#include <random>
#include <system_error>

namespace Bacon {
inline namespace BACON_ABI {
namespace detail {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t chunk_bytes = 1 << 16;

Problem cannot(const std::string& action, int error = errno) {
    return {"cannot " + action + ": " + std::generic_category().message(error)};
}

void write_directly(const fs::path& path, const std::function<void(std::ostream&)>& write) {
    std::ofstream out(path, std::ios::binary);
    if (!out) throw cannot("write");
    write(out);
    out.close();
    if (!out) throw cannot("write");
}

/// A name beside a target, so that renaming is atomic. Whatever is left under it is removed.
struct Draft {
    explicit Draft(const fs::path& target)
        : path(target.parent_path() / (".bacon-" + std::to_string(getpid()) + "-" +
                                       std::to_string(std::random_device()()))) {}
    Draft(const Draft&) = delete;
    Draft& operator=(const Draft&) = delete;
    ~Draft() { unlink(path.c_str()); }

    fs::path path;
};

} // namespace

void blaming(const std::string& path, const std::function<void()>& work) {
    try {
        work();
    } catch (const Problem& problem) {
        const std::string line = problem.line > 0 ? ":" + std::to_string(problem.line) : "";
        throw Error(path + line + ": " + problem.cause);
    } catch (const std::bad_alloc&) {
        throw Error(path + ": too large for the memory that is free");
    }
}

std::string excerpt(std::string_view text) {
    std::size_t length = std::min<std::size_t>(text.size(), 40);
    const auto continues_character = [](char byte) { return (byte & 0xC0) == 0x80; };
    while (length > 0 && length < text.size() && continues_character(text[length])) --length;
    std::string shown(text.substr(0, length));
    const auto is_control = [](unsigned char byte) { return byte < ' ' || byte == 0x7F; };
    std::replace_if(shown.begin(), shown.end(), is_control, '?');
    return "'" + shown + (length < text.size() ? "...'" : "'");
}

std::string counted(std::int64_t count, const std::string& noun) {
    return std::to_string(count) + " " + noun + (count == 1 ? "" : "s");
}

std::string extension_of(const std::string& path) {
    std::string extension = fs::path(path).extension();
    for (char& c : extension) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
    return extension;
}

InputFile::InputFile(const std::string& path) : file(std::fopen(path.c_str(), "rbe"), std::fclose) {
    if (!file) throw cannot("open");
}

std::size_t InputFile::read(void* into, std::size_t bytes) {
    const std::size_t got = bytes == 0 ? 0 : std::fread(into, 1, bytes, file.get());
    if (std::ferror(file.get())) throw cannot("read");
    return got;
}

std::string InputFile::read_rest() {
    std::string bytes;
    for (std::size_t wanted = bytes_left().value_or(0) + 1;; wanted = chunk_bytes) {
        const std::size_t had = bytes.size();
        bytes.resize(had + wanted);
        bytes.resize(had + read(&bytes[had], wanted));
        if (bytes.size() < had + wanted) return bytes;
    }
}

std::optional<std::uint64_t> InputFile::bytes_left() const {
    struct stat status {};
    if (fstat(fileno(file.get()), &status) != 0 || !S_ISREG(status.st_mode)) return std::nullopt;
    return std::max<std::int64_t>(0, status.st_size - ftello(file.get()));
}

Lines::Lines(const std::string& path) : file(path) {
    read_more();
    start = buffer.size() - without_byte_order_mark(buffer).size();
}

bool Lines::read_more() {
    buffer.erase(0, start);
    start = 0;
    const std::size_t had = buffer.size();
    buffer.resize(had + chunk_bytes);
    buffer.resize(had + file.read(&buffer[had], chunk_bytes));
    require_text(std::string_view(buffer).substr(had));
    return buffer.size() > had;
}

std::optional<std::string_view> Lines::next() {
    const auto has = [&](std::size_t bytes) {
        return start + bytes <= buffer.size() || read_more();
    };
    if (after_return && has(1) && buffer[start] == '\n') ++start;
    if (!has(1)) return std::nullopt;

    std::size_t length = 0;
    do {
        const char* first = buffer.data() + start;
        const char* last = buffer.data() + buffer.size();
        length = std::find_if(first + length, last, [](char c) { return c == '\n' || c == '\r'; }) -
                 first;
    } while (start + length == buffer.size() && read_more());

    const std::string_view text(buffer.data() + start, length);
    after_return = buffer[start + length] == '\r';
    start = std::min(buffer.size(), start + length + 1);
    ++line;
    return text;
}

void Lines::blaming(const std::function<void()>& work) const {
    try {
        work();
    } catch (Problem& problem) {
        if (problem.line == 0) problem.line = line;
        throw;
    }
}

std::int64_t line_at(std::string_view text, std::size_t length) {
    std::int64_t line = 1;
    for (std::size_t i = 1; i < length; ++i)
        line += text[i - 1] == '\n' || (text[i - 1] == '\r' && text[i] != '\n');
    return line;
}

void require_text(std::string_view bytes) {
    if (bytes.find('\0') != std::string_view::npos)
        throw Problem{"not UTF-8 text: it holds a zero byte, as binary and UTF-16 files do"};
}

std::string_view without_byte_order_mark(std::string_view text) {
    return text.substr(text.starts_with("\xEF\xBB\xBF") ? 3 : 0);
}

std::string_view trimmed(std::string_view text) {
    while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
    while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
    return text;
}

std::string_view take_word(std::string_view& text) {
    const auto first = std::find_if_not(text.begin(), text.end(), is_blank);
    const auto last = std::find_if(first, text.end(), is_blank);
    text = {last, text.end()};
    return {first, last};
}

void require_writable(const std::string& path) {
    if (access(path.c_str(), W_OK) == 0) return;
    const fs::path folder = fs::path(path).parent_path() / ".";
    if (errno != ENOENT || access(folder.c_str(), W_OK) != 0) throw cannot("write");
}

void replace_file(const std::string& path, const std::function<void(std::ostream&)>& write) {
    require_writable(path);
    struct stat old {};
    const bool exists = stat(path.c_str(), &old) == 0;
    if (exists && !S_ISREG(old.st_mode)) return write_directly(path, write);

    std::error_code error;
    const fs::path target = exists ? fs::canonical(path, error) : fs::path(path);
    if (error) throw cannot("write", error.value());
    const Draft draft(target);
    write_directly(draft.path, [&](std::ostream& out) {
        if (exists) chmod(draft.path.c_str(), old.st_mode & ACCESSPERMS);
        write(out);
    });
    if (std::rename(draft.path.c_str(), target.c_str()) != 0) throw cannot("write");
}

} // namespace detail
} // namespace BACON_ABI
} // namespace Bacon
