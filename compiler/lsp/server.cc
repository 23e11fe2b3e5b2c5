#include "lsp/server.hh"

#include "lsp/channel.hh"
#include "lsp/checks.hh"
#include "lsp/queries.hh"

#include <poll.h>
#include <unistd.h>

#include <filesystem>
#include <list>

namespace bacon::lsp {
namespace {

/// Further messages wait until one has ended.
constexpr std::size_t most_running_queries = 4;

const std::map<std::string, Json (*)(const Query&)> queries{
    {"textDocument/hover", hover},
    {"textDocument/definition", definition},
    {"textDocument/completion", completion},
    {"textDocument/signatureHelp", signature_help},
    {"textDocument/documentSymbol", outline}};

/// In the order of `Encoding`.
constexpr std::array encoding_names{"utf-8", "utf-16", "utf-32"};

Client client_with(const Json& capabilities) {
    const auto has = [&](const char* path) { return field(capabilities, path) == true; };
    Client client{
        .reads_markdown = llvm::is_contained(
            list_field(capabilities, "textDocument.hover.contentFormat"), Json("markdown")),
        .nests_symbols = has("textDocument.documentSymbol.hierarchicalDocumentSymbolSupport"),
        .takes_parameter_offsets = has("textDocument.signatureHelp.signatureInformation."
                                       "parameterInformation.labelOffsetSupport"),
        .refreshes_hints = has("workspace.inlayHint.refreshSupport")};
    for (const Json& name : list_field(capabilities, "general.positionEncodings")) {
        const auto* known =
            llvm::find_if(encoding_names, [&](const char* each) { return name == each; });
        if (known == encoding_names.end()) continue;
        client.encoding = static_cast<Encoding>(known - encoding_names.begin());
        break;
    }
    return client;
}

Json capabilities_for(const Client& client) {
    constexpr int by_changes = 2;
    return JsonObject{
        {"positionEncoding", encoding_names[static_cast<int>(client.encoding)]},
        {"textDocumentSync", JsonObject{{"openClose", true}, {"change", by_changes}}},
        {"hoverProvider", true},
        {"definitionProvider", true},
        {"completionProvider", JsonObject{{"triggerCharacters", JsonArray{".", "$", "@"}}}},
        {"signatureHelpProvider", JsonObject{{"triggerCharacters", JsonArray{"(", ","}}}},
        {"documentSymbolProvider", true},
        {"codeActionProvider", JsonObject{{"codeActionKinds", JsonArray{"quickfix"}}}},
        {"inlayHintProvider", true}};
}

using Place = std::pair<std::int64_t, std::int64_t>; ///< A line and a character.

Place place_in(const Json& value, const std::string& path) {
    return {number_field(value, path + ".line"), number_field(value, path + ".character")};
}

JsonArray hints_on_lines(JsonArray hints, Place first, Place last) {
    JsonArray found;
    for (Json& hint : hints)
        if (const auto line = place_in(hint, "position").first;
            first.first <= line && line <= last.first)
            found.push_back(std::move(hint));
    return found;
}

/// Those for the messages that touch the range, each edit once.
JsonArray actions_within(const JsonArray& actions, Place first, Place last) {
    JsonArray found;
    for (const Json& action : actions) {
        const Json& message = list_field(action, "diagnostics").front();
        const auto is_same = [&](const Json& other) {
            return field(other, "edit") == field(action, "edit");
        };
        if (place_in(message, "range.start") <= last && first <= place_in(message, "range.end") &&
            llvm::none_of(found, is_same))
            found.push_back(action);
    }
    return found;
}

/// From elsewhere on a line, all of that line's fixes are in reach.
JsonArray actions_near(const JsonArray& actions, Place first, Place last) {
    JsonArray found = actions_within(actions, first, last);
    return found.empty() ? actions_within(actions, {first.first, 0}, {last.first, INT64_MAX})
                         : found;
}

class Server {
  public:
    explicit Server(Workspace workspace) : workspace(std::move(workspace)) {}

    bool run() {
        for (bool has_editor = true; has_editor && state != State::exited; has_editor = wait()) {
            collect_answers();
            while (running.size() < most_running_queries && state != State::exited) {
                const std::optional<Json> message = inbox.next();
                if (!message) break;
                handle(*message);
            }
            if (state == State::exited) break;
            if (!has_shut_down) checks.advance();
            std::erase_if(waiting, [&](const Waiting& request) { return try_to_answer(request); });
        }
        return has_shut_down;
    }

  private:
    enum class State { starting, serving, exited };

    struct Running {
        Json id;
        std::unique_ptr<Job> job;
    };

    /// A request for what a check finds, in a range.
    struct Waiting {
        Json id;
        std::string path;
        bool wants_hints; ///< Or else code actions.
        Place first;
        Place last;
    };

    /// False once the editor has gone.
    bool wait() {
        const bool listens = running.size() < most_running_queries;
        std::vector<pollfd> sources{{listens ? STDIN_FILENO : -1, POLLIN}};
        for (const Running& query : running) sources.push_back({query.job->descriptor(), POLLIN});
        auto nap = std::chrono::milliseconds(-1);
        if (!has_shut_down && !workspace.documents.empty()) {
            for (const int job : checks.descriptors()) sources.push_back({job, POLLIN});
            nap = std::chrono::ceil<decltype(nap)>(checks.next_turn() - Checks::Clock::now());
            nap = std::max(nap, decltype(nap)(1));
        }
        poll(sources.data(), sources.size(), static_cast<int>(nap.count()));
        return sources.front().revents == 0 || inbox.fill();
    }

    void handle(const Json& message) {
        const Json& id = field(message, "id");
        const auto method = field(message, "method").getAsString();
        if (message.getAsObject() == nullptr)
            return refuse(id, Failure::not_json, "this message is no JSON object");
        if (!method) return; // It answers a request of ours.
        try {
            if (id == nullptr)
                take_notice(method->str(), field(message, "params"));
            else
                take_request(id, method->str(), field(message, "params"));
        } catch (const std::invalid_argument& error) {
            if (id != nullptr) return refuse(id, Failure::invalid_parameters, error.what());
            constexpr int as_error = 1;
            notify(
                "window/logMessage",
                JsonObject{{"type", as_error}, {"message", method->str() + ": " + error.what()}});
        }
    }

    void take_notice(const std::string& method, const Json& parameters) {
        if (method == "exit") state = State::exited;
        if (state != State::serving) return;
        if (method == "$/cancelRequest") cancel(field(parameters, "id"));
        if (method == "textDocument/didOpen") open(field(parameters, "textDocument"));
        if (method == "textDocument/didChange") change(parameters);
        if (method == "textDocument/didClose") close(path_in(parameters));
    }

    void take_request(const Json& id, const std::string& method, const Json& parameters) {
        if (has_shut_down || (method == "initialize" && state != State::starting))
            return refuse(id, Failure::invalid_request, "it is too late for " + method);
        if (method == "initialize") return initialise(id, parameters);
        if (state == State::starting)
            return refuse(id, Failure::not_initialised, "'initialize' must come first");
        if (method == "shutdown") return shut_down(id);
        const bool wants_hints = method == "textDocument/inlayHint";
        if (wants_hints || method == "textDocument/codeAction") {
            const JsonArray& kinds = list_field(parameters, "context.only");
            if (!kinds.empty() && !llvm::is_contained(kinds, Json("quickfix")))
                return answer(id, JsonArray());
            return waiting.push_back({id, path_in(parameters), wants_hints,
                                      place_in(parameters, "range.start"),
                                      place_in(parameters, "range.end")});
        }
        const auto query = queries.find(method);
        if (query == queries.end())
            return refuse(id, Failure::unknown_method, "there is no " + method);
        start_query(id, query->second, parameters);
    }

    void initialise(const Json& id, const Json& parameters) {
        workspace.client = client_with(field(parameters, "capabilities"));
        state = State::serving;
        answer(id, JsonObject{{"capabilities", capabilities_for(workspace.client)},
                              {"serverInfo", JsonObject{{"name", "bacon"}}}});
    }

    void shut_down(const Json& id) {
        while (!waiting.empty()) cancel(Json(waiting.front().id));
        has_shut_down = true;
        answer(id, nullptr);
    }

    void open(const Json& document) {
        const std::string uri = text_field(document, "uri");
        const std::string path = workspace.path_of(uri);
        workspace.documents.insert_or_assign(
            path, Document{uri,
                           number_field(document, "version"),
                           {text_field(document, "text"), workspace.client.encoding}});
        note_change(path);
    }

    void change(const Json& parameters) {
        const std::string path = path_in(parameters);
        Document document = document_at(path);
        document.version = number_field(parameters, "textDocument.version");
        for (const Json& edit : list_field(parameters, "contentChanges")) {
            std::string bytes = text_field(edit, "text");
            if (field(edit, "range") != nullptr) {
                const std::size_t begin = document.text.offset_of(field(edit, "range.start"));
                const std::size_t end = document.text.offset_of(field(edit, "range.end"));
                bytes = std::string(document.text.bytes())
                            .replace(begin, std::max(begin, end) - begin, bytes);
            }
            document.text = {std::move(bytes), workspace.client.encoding};
        }
        workspace.documents.at(path) = std::move(document);
        note_change(path);
    }

    void close(const std::string& path) {
        workspace.documents.erase(path);
        note_change(path);
    }

    void note_change(const std::string& path) {
        checks.note_change(path);
        std::erase_if(waiting, [&](const Waiting& request) {
            if (request.path == path)
                refuse(request.id, Failure::text_changed, "the text has changed");
            return request.path == path;
        });
    }

    void cancel(const Json& id) {
        const auto is_meant = [&](const auto& request) { return request.id == id; };
        if (std::erase_if(running, is_meant) + std::erase_if(waiting, is_meant) > 0)
            refuse(id, Failure::cancelled, "cancelled");
    }

    void start_query(const Json& id, Json (*find)(const Query&), const Json& parameters) {
        const std::string path = path_in(parameters);
        const Text& text = document_at(path).text;
        const Query query{workspace, checks.root_of(path), path,
                          find == outline ? 0 : text.offset_of(field(parameters, "position"))};
        running.push_back(
            {id, std::make_unique<Job>([&](const Job::Send& send) { send(find(query)); })});
    }

    /// A query that has crashed finds nothing. The file's check shows why.
    void collect_answers() {
        std::erase_if(running, [](Running& query) {
            Json result = query.job->receive();
            const bool is_done = result != nullptr || query.job->has_ended();
            if (is_done) answer(query.id, std::move(result));
            return is_done;
        });
    }

    bool try_to_answer(const Waiting& request) {
        using enum Checks::Progress;
        const Checks::Progress progress = checks.progress_of(request.path);
        if (progress < (request.wants_hints ? all : messages)) return false;
        const auto& [id, path, wants_hints, first, last] = request;
        answer(id, wants_hints ? hints_on_lines(checks.list_for(path, "hints"), first, last)
                               : actions_near(checks.list_for(path, "actions"), first, last));
        return true;
    }

    [[nodiscard]] std::string path_in(const Json& parameters) const {
        return workspace.path_of(text_field(parameters, "textDocument.uri"));
    }

    [[nodiscard]] const Document& document_at(const std::string& path) const {
        const auto found = workspace.documents.find(path);
        if (found == workspace.documents.end()) throw std::invalid_argument(path + " is not open");
        return found->second;
    }

    Workspace workspace;
    Checks checks{workspace};
    Inbox inbox;
    State state = State::starting;
    bool has_shut_down = false;
    std::list<Running> running;
    std::list<Waiting> waiting;
};

} // namespace

bool serve(Options options, const std::string& library_copy) {
    namespace fs = std::filesystem;
    for (std::string& folder : options.include_folders) folder = fs::absolute(folder);
    return Server({std::move(options), fs::weakly_canonical(library_copy)}).run();
}

} // namespace bacon::lsp
