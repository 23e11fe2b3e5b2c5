#include "io/zip.hh"

#include <zip.h>

#include <algorithm>
#include <cerrno>
#include <ostream>
#include <utility>

namespace Bacon::inline BACON_ABI::detail {

namespace {

/// No deflated stream grows by more.
constexpr std::uint64_t greatest_expansion = 1032;

Problem damaged(const std::string& cause) { return {"is damaged (" + cause + ")"}; }

class MemberInput final : public Input {
  public:
    MemberInput(zip_t* archive, const zip_stat_t& entry)
        : file(zip_fopen_index(archive, entry.index, 0), zip_fclose), left(entry.size) {
        if (!file) throw damaged(zip_strerror(archive));
    }

    std::size_t read(void* into, std::size_t bytes) override {
        const zip_int64_t got = zip_fread(file.get(), into, bytes);
        if (got < 0) throw damaged(zip_file_strerror(file.get()));
        if (std::cmp_greater(got, left)) throw damaged("it is longer than its stated size");
        left -= got;
        return got;
    }
    [[nodiscard]] std::optional<std::uint64_t> bytes_left() const override { return left; }

  private:
    std::unique_ptr<zip_file_t, int (*)(zip_file_t*)> file;
    std::uint64_t left;
};

/// Has libzip see a stream as a file that does not exist yet.
zip_int64_t stream_command(void* stream, void* data, zip_uint64_t bytes, zip_source_cmd_t command) {
    std::ostream& out = *static_cast<std::ostream*>(stream);
    switch (command) {
    case ZIP_SOURCE_SUPPORTS: return ZIP_SOURCE_SUPPORTS_WRITABLE;
    case ZIP_SOURCE_STAT: return sizeof(zip_stat_t);
    case ZIP_SOURCE_WRITE:
        out.write(static_cast<const char*>(data), static_cast<std::streamsize>(bytes));
        return out ? static_cast<zip_int64_t>(bytes) : -1;
    case ZIP_SOURCE_TELL_WRITE: return out.tellp();
    case ZIP_SOURCE_SEEK_WRITE: {
        const auto& seek = *static_cast<const zip_source_args_seek_t*>(data);
        const auto origin = seek.whence == SEEK_SET   ? std::ios::beg
                            : seek.whence == SEEK_CUR ? std::ios::cur
                                                      : std::ios::end;
        return out.seekp(seek.offset, origin) ? 0 : -1;
    }
    case ZIP_SOURCE_ERROR: {
        zip_error_t error;
        zip_error_init(&error);
        zip_error_set(&error, ZIP_ER_WRITE, errno);
        return zip_error_to_data(&error, data, bytes);
    }
    default: return 0;
    }
}

bool add_member(zip_t* archive, const ZipMember& member) {
    std::vector<zip_buffer_fragment_t> fragments;
    for (const std::span<const std::byte> piece : member.pieces) {
        auto* start = reinterpret_cast<zip_uint8_t*>(const_cast<std::byte*>(piece.data()));
        if (!piece.empty()) fragments.push_back({start, piece.size()});
    }
    zip_source_t* source =
        zip_source_buffer_fragment(archive, fragments.data(), fragments.size(), 0);
    const zip_int64_t index = zip_file_add(archive, member.name.c_str(), source, ZIP_FL_ENC_UTF_8);
    if (index < 0) zip_source_free(source);
    // One date, in 1980, so that equal arrays give equal files.
    constexpr zip_uint16_t first_of_january = 1 << 5 | 1;
    return index >= 0 && zip_set_file_compression(archive, index, ZIP_CM_STORE, 0) == 0 &&
           zip_file_set_dostime(archive, index, 0, first_of_january, 0) == 0;
}

} // namespace

ZipReader::ZipReader(const std::string& path) : archive(nullptr, zip_discard) {
    const std::optional<std::uint64_t> bytes = InputFile(path).bytes_left();
    if (!bytes) throw Problem{"a zip archive can be read only from an ordinary file"};
    file_bytes = *bytes;
    int code = 0;
    archive.reset(zip_open(path.c_str(), ZIP_RDONLY, &code));
    if (!archive || file_bytes == 0)
        throw Problem{archive || code == ZIP_ER_NOZIP ? "is not a zip archive, or is cut short"
                                                      : "is a damaged zip archive"};
}

std::vector<std::string> ZipReader::names() const {
    std::vector<std::string> all;
    for (zip_int64_t i = 0; i < zip_get_num_entries(archive.get(), 0); ++i) {
        const char* name = zip_get_name(archive.get(), i, 0);
        if (!name) throw damaged(zip_strerror(archive.get()));
        all.emplace_back(name);
    }
    return all;
}

void ZipReader::read(std::size_t member, const std::function<void(Input&)>& use) const {
    zip_stat_t entry;
    if (zip_stat_index(archive.get(), member, 0, &entry) != 0)
        throw damaged(zip_strerror(archive.get()));
    if (entry.encryption_method != ZIP_EM_NONE) throw Problem{"is encrypted"};
    const bool is_stored = entry.comp_method == ZIP_CM_STORE;
    if (!is_stored && entry.comp_method != ZIP_CM_DEFLATE)
        throw Problem{"is compressed by a method other than deflate"};
    // Before anything is allocated for it.
    if (entry.comp_size > file_bytes ||
        entry.size > entry.comp_size * (is_stored ? 1 : greatest_expansion))
        throw damaged("it claims " + std::to_string(entry.size) +
                      " bytes, more than the file can hold");
    MemberInput input(archive.get(), entry);
    use(input);
    // libzip tests the checksum when it meets the end.
    if (char next = 0; input.read(&next, 1) != 0) throw damaged("it goes on after its contents");
}

void write_zip(std::span<const ZipMember> members, std::ostream& out) {
    zip_source_t* file = zip_source_function_create(stream_command, &out, nullptr);
    zip_t* archive =
        file ? zip_open_from_source(file, ZIP_CREATE | ZIP_TRUNCATE, nullptr) : nullptr;
    if (!archive) {
        zip_source_free(file);
        throw std::bad_alloc();
    }
    const auto add = [&](const ZipMember& member) { return add_member(archive, member); };
    if (std::ranges::all_of(members, add) && zip_close(archive) == 0) return;
    const std::string cause = zip_strerror(archive);
    zip_discard(archive);
    throw Problem{"cannot write: " + cause};
}

} // namespace Bacon::inline BACON_ABI::detail
