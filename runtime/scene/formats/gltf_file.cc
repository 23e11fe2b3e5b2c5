#include "scene/formats/gltf_file.hh"

#include "io/byte_order.hh"
#include "io/lines.hh"
#include "scene/formats/gltf_checks.hh"

#include <algorithm>
#include <charconv>
#include <deque>
#include <span>

namespace Bacon::inline BACON_ABI::detail {
namespace {

constexpr std::uint64_t most_gltf_bytes = (1ULL << 32) - 1;

std::string_view json_chunk_of(std::string_view file) {
    constexpr std::size_t header_bytes = 20;
    const auto word = [&](int index) {
        return number_at<std::uint32_t>(&file[4 * index], std::endian::little);
    };
    if (file.size() < header_bytes) throw Problem{"the file is cut short"};
    if (word(1) != 2) throw Problem{"only glTF 2 is supported, not " + std::to_string(word(1))};
    if (word(2) > file.size() || word(3) > file.size() - header_bytes)
        throw Problem{"the file is cut short"};
    const std::string_view chunk = file.substr(header_bytes, word(3));
    return chunk.substr(0, chunk.find_last_not_of('\0') + 1);
}

/// Hands tinygltf the files of the buffers, which it asks for first and in order, and nothing else.
/// It would look in the current folder too, and take a `+` for a space.
class BufferFiles {
  public:
    BufferFiles(const JsonValue& document, const std::filesystem::path& folder) {
        const JsonValue* buffers = member_of(document, "buffers");
        for (std::size_t i = 0; buffers && i < buffers->members.size(); ++i) {
            const JsonValue* uri = member_of(buffers->members[i], "uri");
            const JsonValue* length = member_of(buffers->members[i], "byteLength");
            if (uri && length && !uri->text.empty() && !tinygltf::IsDataURI(uri->text))
                add(folder, without_percent_codes(uri->text), std::stoull(length->text));
        }
    }

    [[nodiscard]] tinygltf::FsCallbacks callbacks() {
        return {[](const std::string&, void* self) { return !of(self).waiting.empty(); },
                [](const std::string& path, void*) { return path; }, read_next, nullptr, this};
    }

  private:
    static BufferFiles& of(void* self) { return *static_cast<BufferFiles*>(self); }

    void add(const std::filesystem::path& folder, const std::string& name, std::uint64_t length) {
        const std::filesystem::path path = find_companion(folder, name, "buffer");
        if (InputFile(path).bytes_left() < length)
            throw Problem{"the buffer " + excerpt(name, 200) + " is cut short"};
        total += length;
        if (total > most_gltf_bytes) throw Problem{"its buffers are over 4 GiB in all"};
        waiting.emplace_back(path, length);
    }

    static bool read_next(std::vector<unsigned char>* into, std::string*, const std::string&,
                          void* self) {
        const auto [path, length] = of(self).waiting.front();
        of(self).waiting.pop_front();
        into->resize(length);
        return InputFile(path).read(into->data(), length) == length;
    }

    std::deque<std::pair<std::filesystem::path, std::size_t>> waiting;
    std::uint64_t total = 0;
};

/// glTF allows `3.0` for an integer, and tinygltf does not.
void blank_zero_fractions(std::span<char> json) {
    const std::string_view text(json.data(), json.size());
    bool is_in_string = false;
    for (std::size_t i = 0; i < text.size(); ++i) {
        if (text[i] == '"') is_in_string = !is_in_string;
        if (text[i] == '\\') {
            ++i;
        } else if (text[i] == '.' && !is_in_string) {
            const std::size_t end = text.find_first_not_of('0', i + 1);
            if (end > i + 1 && end != text.npos &&
                std::string_view(",]} \t\r\n").find(text[end]) != text.npos)
                std::ranges::fill(json.subspan(i, end - i), ' ');
        }
    }
}

/// The bytes of a view are not to be touched until it has been checked.
bool keep_undecoded(tinygltf::Image* image, int, std::string*, std::string*, int, int,
                    const unsigned char* bytes, int count, void*) {
    if (image->bufferView < 0) image->image.assign(bytes, bytes + count);
    return true;
}

} // namespace

GltfFile::GltfFile(const std::string& path) : folder(std::filesystem::path(path).parent_path()) {
    InputFile input(path);
    if (input.bytes_left() > most_gltf_bytes) throw Problem{"the file is over 4 GiB"};
    std::string file = input.read_rest();
    if (file.empty()) throw Problem{"the file is empty"};
    const bool is_binary = file.starts_with("glTF");
    const std::string_view json = is_binary ? json_chunk_of(file) : without_byte_order_mark(file);
    blank_zero_fractions(std::span(file).subspan(json.data() - file.data(), json.size()));
    const JsonValue document = parse_json(json);
    check_gltf(document);

    BufferFiles buffers(document, folder);
    tinygltf::TinyGLTF loader;
    loader.SetFsCallbacks(buffers.callbacks());
    loader.SetImageLoader(keep_undecoded, nullptr);
    const auto size = static_cast<unsigned>(file.size());
    file.append(8, '\0'); // tinygltf lets the last chunk claim that many bytes too much.
    std::string errors, warnings;
    try {
        const auto* bytes = reinterpret_cast<const unsigned char*>(file.data());
        const bool has_loaded =
            is_binary
                ? loader.LoadBinaryFromMemory(&model, &errors, &warnings, bytes, size)
                : loader.LoadASCIIFromString(&model, &errors, &warnings, file.data(), size, "");
        if (has_loaded && errors.empty()) return;
    } catch (const std::logic_error&) {
        errors = "a buffer or a picture is empty";
    }
    const std::string shown = excerpt(trimmed(errors.substr(0, errors.find('\n'))), 160);
    throw Problem{"damaged glTF: " + shown.substr(1, shown.size() - 2)};
}

std::string_view GltfFile::bytes_of_view(int index) const {
    const tinygltf::BufferView& view = entry_of(model.bufferViews, "bufferViews", index);
    const std::vector<unsigned char>& bytes = entry_of(model.buffers, "buffers", view.buffer).data;
    if (view.byteOffset + view.byteLength > bytes.size())
        throw Problem{entry_name("bufferViews", index) + " runs past the end of its buffer"};
    return {reinterpret_cast<const char*>(bytes.data()) + view.byteOffset, view.byteLength};
}

std::size_t GltfFile::byte_count() const {
    std::size_t total = 0;
    for (const tinygltf::Buffer& buffer : model.buffers) total += buffer.data.size();
    return total;
}

std::string without_percent_codes(std::string_view uri) {
    std::string name;
    for (std::size_t i = 0; i < uri.size(); ++i) {
        unsigned char byte = 0;
        const char* digits = uri.data() + i + 1;
        const bool is_code = uri[i] == '%' && i + 2 < uri.size() &&
                             std::from_chars(digits, digits + 2, byte, 16).ptr == digits + 2;
        name += is_code ? static_cast<char>(byte) : uri[i];
        i += is_code ? 2 : 0;
    }
    return name;
}

} // namespace Bacon::inline BACON_ABI::detail
