#include "lsp/channel.hh"

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>

#include <unistd.h>

#include <array>

namespace bacon::lsp {
namespace {

void send(JsonObject message) {
    message["jsonrpc"] = "2.0";
    const std::string text = to_text(std::move(message));
    fmt::print("Content-Length: {}\r\n\r\n{}", text.size(), text);
    std::fflush(stdout);
}

std::size_t length_in(llvm::StringRef header) {
    for (llvm::StringRef line : llvm::split(header, "\r\n"))
        if (std::size_t length = 0; line.consume_front_insensitive("Content-Length:") &&
                                    !line.trim().getAsInteger(10, length))
            return length;
    throw std::runtime_error(
        "a message has no Content-Length; 'bacon lsp' is for an editor to start");
}

} // namespace

bool Inbox::fill() {
    std::array<char, 1 << 16> block;
    const ssize_t count = read(STDIN_FILENO, block.data(), block.size());
    if (count > 0) bytes.append(block.data(), count);
    return count > 0 || (count < 0 && (errno == EINTR || errno == EAGAIN));
}

std::optional<Json> Inbox::next() {
    constexpr std::string_view gap = "\r\n\r\n";
    const std::size_t header = bytes.find(gap);
    if (header == std::string::npos) return std::nullopt;
    const std::size_t length = length_in({bytes.data(), header});
    const std::size_t start = header + gap.size();
    if (bytes.size() - start < length) return std::nullopt;
    Json message = parse_json({bytes.data() + start, length});
    bytes.erase(0, start + length);
    return message;
}

void answer(const Json& id, Json result) {
    send(JsonObject{{"id", id}, {"result", std::move(result)}});
}

void refuse(const Json& id, Failure failure, const std::string& text) {
    send(JsonObject{
        {"id", id},
        {"error", JsonObject{{"code", static_cast<int>(failure)}, {"message", json_text(text)}}}});
}

void notify(const char* method, Json parameters) {
    send(JsonObject{{"method", method}, {"params", std::move(parameters)}});
}

void ask(const char* method) {
    static int count = 0;
    send(JsonObject{{"id", ++count}, {"method", method}});
}

} // namespace bacon::lsp
