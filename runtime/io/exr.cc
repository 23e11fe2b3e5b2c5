#include "io/picture.hh"
#include "io/problem.hh"

#include <ImfChannelList.h>
#include <ImfFrameBuffer.h>
#include <ImfHeader.h>
#include <ImfInputFile.h>
#include <ImfOutputFile.h>
#include <ImfStdIO.h>
#include <ImfVersion.h>

#include <cstring>
#include <ostream>

namespace Bacon::inline BACON_ABI::detail {
namespace {

class ExrBytes : public Imf::IStream {
  public:
    explicit ExrBytes(std::string_view file) : IStream(""), file(file) {}

    bool read(char* into, int count) override {
        if (count < 0 || place > file.size() || file.size() - place < std::uint64_t(count))
            throw std::runtime_error("the file is cut short");
        place += file.copy(into, count, place);
        return place < file.size();
    }
    std::uint64_t tellg() override { return place; }
    void seekg(std::uint64_t to) override { place = to; }

  private:
    std::string_view file;
    std::uint64_t place = 0;
};

/// A letter for each channel.
std::string channels_in(const Imf::ChannelList& list) {
    const auto has = [&](const char* name) { return list.findChannel(name) != nullptr; };
    const std::string alpha = has("A") ? "A" : "";
    if (has("R") || has("G") || has("B")) return "RGB" + alpha;
    if (has("Y") && !has("RY") && !has("BY")) return "Y" + alpha;
    std::string names;
    for (auto channel = list.begin(); channel != list.end(); ++channel)
        (names += names.empty() ? "" : " ") += channel.name();
    throw Problem{"its channels are " + excerpt(names) + ", and neither R, G and B nor Y alone"};
}

Imf::FrameBuffer frame_of(const Picture& picture, const std::string& channels,
                          const Imath::Box2i& window) {
    Imf::FrameBuffer frame;
    for (std::size_t i = 0; i < channels.size(); ++i) {
        frame.insert(channels.substr(i, 1),
                     Imf::Slice::Make(Imf::FLOAT, picture.row(0) + i * sizeof(float), window,
                                      channels.size() * sizeof(float), picture.row_bytes()));
    }
    return frame;
}

/// Alone, so that its claims are checked before the library makes room for them.
Imf::Header header_of(std::string_view file) {
    ExrBytes bytes(file);
    std::int32_t magic_and_version[2] = {};
    bytes.read(reinterpret_cast<char*>(magic_and_version), sizeof magic_and_version);
    if (Imf::isNonImage(magic_and_version[1])) throw Problem{"a deep picture is not supported"};
    Imf::Header header;
    header.readFrom(bytes, magic_and_version[1]);
    return header;
}

} // namespace

Picture decode_exr(std::string_view file) try {
    const Imf::Header header = header_of(file);
    const Imath::Box2i& window = header.dataWindow();
    const std::string channels = channels_in(header.channels());
    Picture picture(std::int64_t{window.max.y} - window.min.y + 1,
                    std::int64_t{window.max.x} - window.min.x + 1,
                    static_cast<int>(channels.size()), Picture::floats);
    ExrBytes bytes(file);
    Imf::InputFile input(bytes, 0);
    if (!input.isComplete()) throw Problem{"the file is cut short"};
    input.setFrameBuffer(frame_of(picture, channels, window));
    // A few rows at a time, or the library would go on through all of them after an error.
    for (std::int64_t row = window.min.y; row <= window.max.y; row += 256)
        input.readPixels(static_cast<int>(row),
                         static_cast<int>(std::min<std::int64_t>(row + 255, window.max.y)));
    return picture;
} catch (const std::bad_alloc&) {
    throw;
} catch (const std::exception& error) {
    // The library puts a sentence of its own, with the stream's empty name, before the cause.
    const std::string_view text = error.what();
    const std::size_t name = text.rfind("\"\". ");
    throw Problem{"damaged OpenEXR picture: " +
                  std::string(text.substr(name == text.npos ? 0 : name + 4))};
}

void encode_exr(const Picture& picture, std::ostream& out) {
    const std::string channels =
        picture.channels == 1 ? "Y" : std::string("RGBA", picture.channels);
    Imf::Header header(picture.cols, picture.rows);
    for (const char channel : channels)
        header.channels().insert(std::string(1, channel), Imf::Channel(Imf::FLOAT));
    Imf::StdOSStream bytes; // The library goes back to fill in a table.
    {
        Imf::OutputFile output(bytes, header, 0);
        output.setFrameBuffer(frame_of(picture, channels, header.dataWindow()));
        output.writePixels(picture.rows);
    }
    out << bytes.str();
}

} // namespace Bacon::inline BACON_ABI::detail
