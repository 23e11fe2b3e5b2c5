#include "cluster/agreement.hh"

#include "device/errors.hh"
#include "support/digest.hh"

#include <algorithm>
#include <optional>

namespace Bacon::inline BACON_ABI::detail {

Agreement::Agreement(Ranks& ranks, const KernelInfo& info)
    : ranks(ranks), lock(ranks.calling), info(info) {
    note("which kernel to call", info.name);
}

Agreement::~Agreement() {
    if (is_over) return;
    const Error abandoned =
        kernel_error(info, "rank " + std::to_string(ranks.rank) + " left the call");
    try {
        hold_meeting(&abandoned);
    } catch (const Error&) {
        // This rank has an exception of its own on the way.
    }
}

void Agreement::note(std::string name, std::string_view bytes) {
    names.push_back(std::move(name));
    digests += digest({bytes});
}

void Agreement::meet(std::string_view step) {
    note("what SETUP does", step);
    hold_meeting(nullptr);
}

void Agreement::conclude() {
    meet("end");
    is_over = true;
}

void Agreement::fail(const Error& error) {
    if (!is_over) hold_meeting(&error);
    throw error;
}

std::vector<std::int64_t> Agreement::gather(std::int64_t mine) const {
    std::vector<std::int64_t> all(ranks.size);
    ranks.gather(mine, all.data());
    return all;
}

void Agreement::hold_meeting(const Error* mine) {
    const auto mark = static_cast<std::int64_t>(std::hash<std::string>()(digests));
    const auto [lowest, inverted_highest, are_all_well] = least<3>({mark, ~mark, mine == nullptr});
    if (are_all_well == 0 || lowest != ~inverted_highest) find_failure(mine);
    names.clear();
    digests.clear();
}

void Agreement::find_failure(const Error* mine) {
    const std::string expected = broadcast(digests, 0);
    std::optional<Error> failure;
    if (mine) {
        failure = *mine;
    } else if (digests != expected) {
        const std::size_t note =
            (std::ranges::mismatch(digests, expected).in1 - digests.begin()) / digest_length;
        failure = kernel_error(info, "ranks 0 and " + std::to_string(ranks.rank) + " differ in " +
                                         names[std::min(note, names.size() - 1)] +
                                         "; every rank must pass equal arguments");
    }

    const std::vector<std::int64_t> failed = gather(failure.has_value());
    const int first = static_cast<int>(std::ranges::find(failed, 1) - failed.begin());
    is_over = true;
    const std::string what = broadcast(failure ? failure->what() : "", first);
    const std::string where = broadcast(failure ? failure->where() : "", first);
    if (before_throwing) before_throwing();
    throw located(what, where);
}

std::string Agreement::broadcast(std::string text, int root) const {
    int length = static_cast<int>(text.size());
    ranks.broadcast(reinterpret_cast<char*>(&length), sizeof length, root);
    text.resize(length);
    ranks.broadcast(text.data(), length, root);
    return text;
}

} // namespace Bacon::inline BACON_ABI::detail
