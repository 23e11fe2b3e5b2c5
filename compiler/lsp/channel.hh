// JSON-RPC on standard input and output.
#pragma once

#include "lsp/json.hh"

#include <optional>

namespace bacon::lsp {

enum class Failure {
    not_json = -32700,
    invalid_request = -32600,
    unknown_method = -32601,
    invalid_parameters = -32602,
    not_initialised = -32002,
    cancelled = -32800,
    text_changed = -32801,
};

class Inbox {
  public:
    /// Takes what has arrived, and waits if nothing has. False once the editor has gone.
    [[nodiscard]] bool fill();
    /// The next message that is complete; null if it is not JSON. Throws if it has no length.
    [[nodiscard]] std::optional<Json> next();

  private:
    std::string bytes;
};

void answer(const Json& id, Json result);
void refuse(const Json& id, Failure failure, const std::string& text);
void notify(const char* method, Json parameters);
/// Its answer is of no interest.
void ask(const char* method);

} // namespace bacon::lsp
