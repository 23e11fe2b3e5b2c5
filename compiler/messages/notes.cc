#include "messages/notes.hh"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <tuple>

namespace bacon {
namespace {

struct NoteRow {
    const char* topic;
    const char* text;
};

constexpr std::array rows{
#define NOTE(name, topic, text) NoteRow{#topic, text},
#include "messages/notes.def"
};

} // namespace

void Notes::add(Location where, Note note, std::string subject, std::string detail) {
    const auto is_same = [&](const Entry& old) {
        return std::tie(old.where.line, old.note, old.subject, old.detail) ==
               std::tie(where.line, note, subject, detail);
    };
    if (std::ranges::none_of(entries, is_same))
        entries.push_back({where, note, std::move(subject), std::move(detail)});
}

std::vector<Notes::Remark> Notes::in_order() const {
    std::vector<Entry> sorted = entries;
    const auto place = [](const Entry& entry) {
        return std::tuple(entry.note != Note::kernel, entry.where.file, entry.where.line);
    };
    std::stable_sort(sorted.begin(), sorted.end(),
                     [&](const Entry& a, const Entry& b) { return place(a) < place(b); });
    std::vector<Remark> remarks;
    for (const Entry& entry : sorted) {
        const NoteRow& row = rows[static_cast<std::size_t>(entry.note)];
        remarks.push_back({entry.where, row.topic,
                           fmt::format(fmt::runtime(row.text), entry.subject, entry.detail)});
    }
    return remarks;
}

std::string Notes::render(const std::vector<std::string>& files) const {
    std::string text;
    for (const auto& [where, topic, remark] : in_order())
        text += fmt::format("{}:{}: {}: {}\n", files[where.file], where.line, topic, remark);
    return text;
}

} // namespace bacon
