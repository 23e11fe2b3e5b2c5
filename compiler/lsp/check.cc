#include "lsp/check.hh"

#include "frontend/frontend.hh"
#include "lsp/cursor.hh"
#include "messages/diagnostics.hh"
#include "passes/pipeline.hh"

#include <llvm/Support/Regex.h>

#include <unistd.h>

#include <filesystem>
#include <iostream>

namespace bacon::lsp {
namespace {

/// The token or the included name at a place.
Json range_at(const Text& text, Location where) {
    const std::size_t begin = text.offset_of(where);
    const std::size_t line = std::max(where.line, 1) - 1;
    if (begin == text.end_of_line(line)) return text.range_of(begin, begin);
    const auto name = included_name_at(text.bytes(), begin);
    if (name && name->begin == begin + 1) return text.range_of(name->begin, name->end());
    static const llvm::Regex longer("^([0-9]*\\.[0-9][0-9a-z]*|[-+*/%&|^<>=!]=)");
    if (llvm::SmallVector<llvm::StringRef> found;
        longer.match(llvm::StringRef(text.bytes()).slice(begin, text.end_of_line(line)), &found))
        return text.range_of(begin, begin + found.front().size());
    return text.range_of(begin, std::max(word_at(text.bytes(), begin).end(), begin + 1));
}

JsonObject diagnostic(Json range, Severity severity, const std::string& text) {
    return JsonObject{{"range", std::move(range)},
                      {"severity", severity == Severity::error ? 1 : 2},
                      {"source", "bacon"},
                      {"message", json_text(text)}};
}

/// Makes it if it is missing.
JsonArray& list_in(JsonObject& owner, const std::string& name) {
    return *owner.try_emplace(name, JsonArray()).first->second.getAsArray();
}

class ReportWriter {
  public:
    ReportWriter(const Workspace& workspace, const std::string& path,
                 const Diagnostics& diagnostics)
        : workspace(workspace), diagnostics(diagnostics) {
        for (const SourceFile& source : diagnostics.files()) add_file(source.name);
        if (files.empty()) add_file(path);
        for (const Diagnostics::Entry& entry : diagnostics.in_order()) add(entry);
    }

    void add_file(const std::filesystem::path& name) {
        const std::string path = name.lexically_normal();
        files.push_back({workspace.uri_of(path), workspace.text_of(path)});
        report.getAsObject()->try_emplace(files.back().uri, JsonObject());
    }

    /// Where the time goes comes first on its line, and then what is slow.
    void add_hints(std::vector<Notes::Remark> remarks) {
        std::ranges::stable_sort(remarks, {}, [](const Notes::Remark& remark) {
            return std::tuple(remark.where.line, remark.topic != "cost", remark.topic != "slow");
        });
        for (const auto& [where, topic, text] : remarks) {
            if (topic == "kernel" || where.line == 0) continue;
            const File& file = files.at(where.file);
            Json hint = JsonObject{
                {"position", file.text.position_of(file.text.end_of_line(where.line - 1))},
                {"label", json_text(fmt::format("{}: {}", topic, text))},
                {"paddingLeft", true}};
            JsonArray& hints = list_of(file, "hints");
            if (!llvm::is_contained(hints, hint)) hints.push_back(std::move(hint));
        }
    }

    Json report = JsonObject();

  private:
    struct File {
        std::string uri;
        Text text;
    };

    JsonArray& list_of(const File& file, const std::string& name) {
        return list_in(*report.getAsObject()->getObject(file.uri), name);
    }

    void add(const Diagnostics::Entry& entry) {
        const File& file = files.at(entry.where.file);
        std::string text = entry.text;
        JsonArray related;
        for (const Diagnostics::Line& note : entry.notes) {
            if (note.where == entry.where)
                text += "\n" + note.text;
            else
                related.push_back(related_at(note.where, note.text));
        }
        JsonObject made = diagnostic(range_at(file.text, entry.where), entry.severity, text);
        if (!related.empty()) made["relatedInformation"] = std::move(related);
        for (const Fix& fix : entry.fixes) list_of(file, "actions").push_back(action(fix, made));
        list_of(file, "diagnostics").push_back(std::move(made));
        if (entry.severity == Severity::error && entry.where.file > 0) blame_include(entry);
    }

    /// The included file may not be open, and then its first error would go unseen.
    void blame_include(const Diagnostics::Entry& entry) {
        Location include = entry.where;
        while (include.file > 0) include = diagnostics.files()[include.file].included_at;
        if (!blamed_lines.insert(include.line).second) return;
        const std::filesystem::path name = diagnostics.files()[entry.where.file].name;
        JsonObject made = diagnostic(
            range_at(files.front().text, include), Severity::error,
            fmt::format("in {}:{}: {}", name.filename().string(), entry.where.line, entry.text));
        made["relatedInformation"] = JsonArray{related_at(entry.where, entry.text)};
        list_of(files.front(), "diagnostics").push_back(std::move(made));
    }

    [[nodiscard]] Json related_at(Location where, const std::string& text) const {
        const File& file = files.at(where.file);
        return JsonObject{
            {"location", JsonObject{{"uri", file.uri}, {"range", range_at(file.text, where)}}},
            {"message", json_text(text)}};
    }

    [[nodiscard]] Json action(const Fix& fix, JsonObject cured) const {
        JsonObject changes;
        for (const auto& [begin, end, written] : fix.replacements) {
            const auto& [uri, text] = files.at(begin.file);
            list_in(changes, uri)
                .push_back(
                    JsonObject{{"range", text.range_of(text.offset_of(begin), text.offset_of(end))},
                               {"newText", json_text(written)}});
        }
        return JsonObject{{"title", json_text(fix.title)},
                          {"kind", "quickfix"},
                          {"isPreferred", true},
                          {"diagnostics", JsonArray{std::move(cured)}},
                          {"edit", JsonObject{{"changes", std::move(changes)}}}};
    }

    const Workspace& workspace;
    const Diagnostics& diagnostics;
    std::vector<File> files;
    std::set<int> blamed_lines;
};

} // namespace

void check(const Workspace& workspace, const std::string& path, const Job::Send& send) {
    Diagnostics diagnostics;
    std::vector<std::string> missing;
    std::vector<Notes::Remark> remarks;
    const auto send_report = [&] {
        ReportWriter writer(workspace, path, diagnostics);
        for (const std::string& file : missing) writer.add_file(file);
        writer.add_hints(remarks);
        send(writer.report);
    };
    auto [module, files_read, paths_tried] =
        frontend::translate(path, workspace.options, diagnostics, workspace.unsaved(), send_report);
    for (const auto& [file, exists] : paths_tried)
        if (!exists) missing.push_back(file);
    send_report();
    if (!module) return;

    // The passes may take seconds, in which a question should not have to wait.
    constexpr int lower_priority = 5;
    std::ignore = nice(lower_priority);
    for (ir::Kernel& kernel : module->kernels) {
        Context context{workspace.options, diagnostics, std::cerr, /*is_explained=*/true};
        if (passes::compile(std::move(kernel), context))
            llvm::append_range(remarks, context.notes.in_order());
        send_report();
    }
}

void add_failure(Json& lists, const Text& text, const std::string& path, const std::string& line) {
    static const llvm::Regex message("^(.*):([0-9]+):([0-9]+): error: (.*)|^bacon: error: (.*)");
    llvm::SmallVector<llvm::StringRef> parts;
    std::string cause = line;
    Location where;
    if (message.match(line, &parts)) {
        cause = (parts[4] + parts[5]).str();
        if (parts[1] == path) where = {0, std::stoi(parts[2].str()), std::stoi(parts[3].str())};
    }
    list_in(*lists.getAsObject(), "diagnostics")
        .push_back(diagnostic(range_at(text, where), Severity::error, cause));
}

} // namespace bacon::lsp
