#include "lsp/checks.hh"

#include "lsp/channel.hh"
#include "lsp/check.hh"

namespace bacon::lsp {
namespace {

using namespace std::chrono_literals;

/// Lets a burst of edits cost one check.
constexpr auto quiet_time = 20ms;
/// Within this of an edit the early stages' messages are held, so that later ones do not flicker.
constexpr auto patience = 200ms;
/// Most warnings come from the late stages, so one that is on show is given longer to be found
/// again.
constexpr auto patience_for_warnings = 400ms;
constexpr auto between_looks_at_disk = 500ms;
constexpr int most_running_checks = 2;

bool is_kernel_file(const std::string& path) {
    return path.ends_with(".bc") || path.ends_with(".bcn");
}

} // namespace

void Checks::Check::restart() {
    job.reset();
    progress = Progress::nothing;
    changed = Clock::now();
}

void Checks::note_change(const std::string& path) {
    if (!workspace.documents.contains(path)) checks.erase(path);
    // One that has not reported yet may turn out to read the file.
    for (auto& [root, check] : checks)
        if (root == path || check.reports.contains(path) || check.progress == Progress::nothing)
            check.restart();
}

std::string Checks::root_of(const std::string& path) const {
    if (is_kernel_file(path)) return path;
    for (const auto& [root, check] : checks)
        if (is_kernel_file(root) && check.reports.contains(path)) return root;
    return path;
}

void Checks::advance() {
    for (auto& [path, check] : checks)
        if (check.job != nullptr) collect(path, check);
    for (const auto& [path, document] : workspace.documents) {
        if (root_of(path) == path && !is_in_library(path))
            checks.try_emplace(path);
        else
            checks.erase(path);
    }
    if (Clock::now() >= last_look_at_disk + between_looks_at_disk) {
        for (auto& [path, check] : checks)
            if (check.progress != Progress::nothing && check.stamps.have_changed()) check.restart();
        last_look_at_disk = Clock::now();
    }
    start_due_checks();
    publish();
}

void Checks::start_due_checks() {
    for (auto& [path, check] : checks) {
        if (!check.is_waiting() || Clock::now() < check.changed + quiet_time) continue;
        // Those that are only on their way to hints hold nobody up.
        const auto is_urgent = [](const auto& other) {
            return other.second.job != nullptr && other.second.progress == Progress::nothing;
        };
        if (std::ranges::count_if(checks, is_urgent) == most_running_checks) return;
        check.stamps = {};
        check.started = FileStamps::now();
        check.job = std::make_unique<Job>(
            [&, &path = path](const Job::Send& send) { lsp::check(workspace, path, send); });
    }
}

void Checks::collect(const std::string& path, Check& check) {
    Json report = check.job->receive();
    const bool has_ended = check.job->has_ended();
    if (report.getAsObject() != nullptr || (has_ended && check.progress == Progress::nothing)) {
        check.progress = Progress::messages;
        check.reports.clear();
    }
    if (JsonObject* files = report.getAsObject()) {
        for (auto& [uri, lists] : *files) {
            const std::string file = workspace.path_of(uri.str());
            check.reports.emplace(file, std::move(lists));
            if (!workspace.documents.contains(file)) check.stamps.add(file, check.started);
        }
    }
    if (!has_ended) return;
    if (const std::string& failure = check.job->failure(); !failure.empty())
        add_failure(check.reports.try_emplace(path, JsonObject()).first->second,
                    workspace.text_of(path), path, failure);
    check.job.reset();
    check.progress = Progress::all;
    if (workspace.client.refreshes_hints) ask("workspace/inlayHint/refresh");
}

JsonArray Checks::list_for(const std::string& path, const char* name) const {
    JsonArray all;
    for (const auto& [root, check] : checks)
        if (const auto report = check.reports.find(path); report != check.reports.end())
            for (const Json& item : list_field(report->second, name))
                if (!llvm::is_contained(all, item)) all.push_back(item);
    return all;
}

Checks::Progress Checks::progress_of(const std::string& path) const {
    const bool is_new = workspace.documents.contains(path) && !is_in_library(path) &&
                        !checks.contains(root_of(path));
    Progress least = is_new ? Progress::nothing : Progress::all;
    for (const auto& [root, check] : checks)
        if (root == path || check.reports.contains(path)) least = std::min(least, check.progress);
    return least;
}

bool Checks::is_worth_publishing(const std::string& path) const {
    const auto shown = published.find(path);
    const auto is_warning = [](const Json& diagnostic) {
        return field(diagnostic, "severity") == 2;
    };
    const bool shows_warning = shown != published.end() &&
                               llvm::any_of(list_field(shown->second, "diagnostics"), is_warning);
    const auto is_young = [&](const auto& each) {
        const Check& check = each.second;
        return check.reports.contains(path) &&
               Clock::now() < check.changed + (shows_warning ? patience_for_warnings : patience);
    };
    const Progress progress = progress_of(path);
    return progress == Progress::all ||
           (progress == Progress::messages && std::ranges::none_of(checks, is_young));
}

void Checks::publish() {
    std::set<std::string> paths;
    for (const auto& [path, parameters] : published) paths.insert(path);
    for (const auto& [root, check] : checks)
        for (const auto& [path, report] : check.reports) paths.insert(path);
    for (const std::string& path : paths) {
        if (!is_worth_publishing(path)) continue;
        const auto open = workspace.documents.find(path);
        const auto old = published.find(path);
        const bool is_open = open != workspace.documents.end();
        JsonArray diagnostics = list_for(path, "diagnostics");
        const bool is_of_interest = is_open || !diagnostics.empty();
        if (!is_of_interest && old == published.end()) continue;

        JsonObject fields{{"diagnostics", std::move(diagnostics)}};
        // A closed document keeps the editor's spelling of its URI, or its messages would stay.
        fields["uri"] = !is_open && old != published.end() ? text_field(old->second, "uri")
                                                           : workspace.uri_of(path);
        if (is_open) fields["version"] = open->second.version;
        Json parameters = std::move(fields);
        if (old == published.end() || old->second != parameters)
            notify("textDocument/publishDiagnostics", parameters);
        published.erase(path);
        if (is_of_interest) published.emplace(path, std::move(parameters));
    }
}

std::vector<int> Checks::descriptors() const {
    std::vector<int> all;
    for (const auto& [path, check] : checks)
        if (check.job != nullptr) all.push_back(check.job->descriptor());
    return all;
}

Checks::Clock::time_point Checks::next_turn() const {
    const auto is_timed = [](const auto& each) {
        const Check& check = each.second;
        return check.is_waiting() || (check.progress == Progress::messages &&
                                      Clock::now() < check.changed + 2 * patience_for_warnings);
    };
    return std::ranges::any_of(checks, is_timed) ? Clock::now() + quiet_time
                                                 : last_look_at_disk + between_looks_at_disk;
}

} // namespace bacon::lsp
