#include "driver/plugin.hh"

#include "driver/compile.hh"
#include "driver/files.hh"
#include "driver/installation.hh"
#include "driver/machine_code.hh"
#include "driver/shared_library.hh"
#include "machine/object.hh"
#include "support/digest.hh"
#include "support/disk_cache.hh"
#include "support/processor.hh"
#include "support/records.hh"
#include "support/watching.hh"

#include <fmt/format.h>

#include <set>

namespace bacon::driver {
namespace {

namespace fs = std::filesystem;
using Bacon::detail::CacheEntry;
using Bacon::detail::digest;
using Bacon::detail::RecordReader;
using Bacon::detail::RecordWriter;

/// As `Diagnostics` has it. Nothing for a pipe, which can be read only once.
std::optional<std::string> text_of(const std::string& path) {
    constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
    std::error_code ignored;
    auto text = fs::is_regular_file(path, ignored) ? read_file(path) : std::nullopt;
    if (text && text->starts_with(byte_order_mark)) text->erase(0, byte_order_mark.size());
    return text;
}

/// What tells this build of Bacon from any other.
std::string own_identity() {
    std::string identity =
        fmt::format("{} {} {}", machine::compiler_version(), fs::file_size(own_program()),
                    fs::last_write_time(own_program()).time_since_epoch().count());
    std::set<fs::path> headers;
    for (const auto& entry : fs::recursive_directory_iterator(runtime_headers() / "Bacon/detail")) {
        if (entry.is_regular_file()) headers.insert(entry.path());
    }
    for (const fs::path& header : headers) identity += read_file(header).value_or("");
    return identity;
}

CacheEntry entry_for(Request request) {
    const std::string& source = request.sources.front();
    request.output.clear();
    RecordWriter words;
    for (const std::string& word : words_to_repeat(request, source)) words.add_text(word);
    words.add_number(request.action == Request::Action::run);
    words.add_number(request.explain);
    words.add_text(request.named_kernel());
    if (needs_host_compiler(request)) words.add_text(library_command());
    words.add_number(Bacon::detail::processor_lanes());
    return {"plugins", {own_identity(), words.bytes, text_of(source).value_or("")}};
}

std::string record_of(const Compilation& compilation, const std::string& plugin) {
    RecordWriter records;
    records.add_number(compilation.diagnostics.files().size());
    for (const SourceFile& file : compilation.diagnostics.files()) {
        records.add_text(file.name);
        records.add_text(digest({file.text}));
    }
    records.add_number(compilation.paths_tried.size());
    for (const auto& [path, existed] : compilation.paths_tried) {
        records.add_text(path);
        records.add_number(existed);
    }
    records.add_text(compilation.diagnostics.render());
    records.add_text(compilation.explanation);
    records.add_text(plugin);
    return std::move(records.bytes);
}

/// Nothing if a file has changed, or if a new one would now be included in its place.
std::optional<Plugin> replay(std::string_view record) {
    RecordReader records(record);
    Plugin plugin;
    for (std::uint64_t left = records.number(); left > 0; --left) {
        const auto text = text_of(plugin.files_read.emplace_back(records.text()));
        if (!text || digest({*text}) != records.text()) return std::nullopt;
    }
    for (std::uint64_t left = records.number(); left > 0; --left) {
        std::error_code ignored;
        const std::string path = records.text();
        Bacon::detail::tell_watcher(path);
        const bool exists = fs::exists(path, ignored);
        if (exists != (records.number() != 0)) return std::nullopt;
    }
    fmt::print(stderr, "{}", records.text());
    fmt::print("{}", records.text());
    plugin.bytes = records.text();
    return plugin;
}

} // namespace

std::optional<Plugin> plugin_for(const Request& request) {
    const CacheEntry entry = entry_for(request);
    const bool needs_passes = request.options.verify || !request.options.print_after.empty();
    if (const auto record = needs_passes ? std::nullopt : entry.load()) {
        if (auto plugin = replay(*record)) return plugin;
    }
    const auto compilation = compile(request.sources.front(), request);
    if (!compilation) return std::nullopt;
    Plugin plugin{make_plugin(compilation->programs, compilation->module, request),
                  compilation->files_read};
    entry.store([&] { return record_of(*compilation, plugin.bytes); });
    return plugin;
}

} // namespace bacon::driver
