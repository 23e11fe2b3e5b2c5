// compare_ranks PLUGIN CASES: makes each call in one process, and then on 1, 2, 3 and 5 ranks, as
// far as the job has them. A line of CASES has a kernel's name, and a word for each parameter.
#include "../fuzz/values.hh"
#include "traffic.hh"

#include "plugin/plugin.hh"

#include <Bacon/Cluster.hh>

#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <iostream>
#include <sstream>

namespace {

using Bacon::detail::KernelEntry;

struct Outcome {
    std::shared_ptr<void> arguments;
    std::shared_ptr<void> result;
    std::string error;
};

Outcome call(const KernelEntry& kernel, const Bacon::Kernel& like, std::istringstream words) {
    Outcome outcome{kernel.arguments->make(), nullptr, {}};
    fuzz::Filler filler(1, true);
    for (const fuzz::TypeInfo::Field& field : kernel.arguments->fields) {
        std::string word;
        words >> word;
        filler.fill(*field.type, field.locate(outcome.arguments.get()), word);
    }
    try {
        outcome.result = kernel.call(like, outcome.arguments.get(), {});
    } catch (const Bacon::Error& error) {
        outcome.error = error.what();
    }
    return outcome;
}

std::string difference(const KernelEntry& kernel, const Outcome& expected, const Outcome& found) {
    if (expected.error != found.error)
        return "expected the error '" + expected.error + "', and found '" + found.error + "'";
    std::string in_arguments =
        fuzz::difference(*kernel.arguments, expected.arguments.get(), found.arguments.get());
    if (!in_arguments.empty() || !expected.result) return in_arguments;
    return fuzz::difference(*kernel.result, expected.result.get(), found.result.get());
}

/// Prints a line for each call: its words, and the error that it threw or the bytes that this rank
/// sent to its neighbours. Gives the number of differences.
int compare_all(const Bacon::detail::KernelTable& kernels, std::istream& cases) {
    int rank = 0;
    int ranks = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    std::vector<std::pair<int, Bacon::Kernel>> clusters;
    for (const int size : {1, 2, 3, 5}) {
        if (size > ranks) break;
        // The last rank is alone, and the clusters of two and three run side by side.
        const bool is_member = size == 2 || size == 5 ? rank < size : rank >= ranks - size;
        MPI_Comm group = MPI_COMM_NULL;
        MPI_Comm_split(MPI_COMM_WORLD, is_member ? 0 : MPI_UNDEFINED, rank, &group);
        if (is_member) clusters.emplace_back(size, Bacon::Kernel(Bacon::Cluster(group)));
    }
    int differences = 0;
    for (std::string name, words; cases >> name && getline(cases, words);) {
        const KernelEntry& kernel = *std::ranges::find(
            kernels, name, [](const KernelEntry& entry) { return entry.arguments->name; });
        const Outcome expected = call(kernel, Bacon::Kernel(), std::istringstream(words));
        traffic = {};
        for (const auto& [size, cluster] : clusters) {
            const std::string found =
                difference(kernel, expected, call(kernel, cluster, std::istringstream(words)));
            if (found.empty()) continue;
            ++differences;
            std::ostringstream line; // Written at once, so that the ranks' lines do not mix.
            line << name << words << ": rank " << rank << ", in a cluster of " << size << ": "
                 << found << '\n';
            std::cerr << line.str();
        }
        if (rank == 0)
            std::cout << name << words << ": "
                      << (expected.error.empty() ? std::to_string(traffic.direct) : expected.error)
                      << std::endl; // NOLINT(performance-avoid-endl)
    }
    return differences;
}

} // namespace

/// There may be more ranks than cores. One that only yielded while it waits would keep its core
/// busy.
int sched_yield() noexcept { return usleep(50); }

int main(int count, char** words) {
    if (count != 3) return 2;
    int threading = 0;
    MPI_Init_thread(&count, &words, MPI_THREAD_FUNNELED, &threading);
    const auto plugin = Bacon::detail::Plugin::from_file(words[1]);
    std::ifstream cases(words[2]);
    const int differences = compare_all(plugin.kernels(), cases);
    MPI_Finalize();
    return differences == 0 ? 0 : 1;
}
