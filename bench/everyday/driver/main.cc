// Answers each line of standard input with lines of tab-separated fields, and then an empty one.
//
//   list                        name, title, family, part, sizes, and sizes in the sweep
//   device                      where the kernels run
//   contest NAME ROUNDS         role, label and best seconds of each side
//   glance NAME MS              the same in one burst for each of Bacon's sides, with no check
//   alone NAME MS SIZE...       the same for the usual spelling only, in one burst, at those sizes
//
// A row that fails its check answers "wrong" and why.
#include "everyday/driver/check.hh"

#include <Bacon/Timer.hh>
#include <Bacon/detail/Devices.hh>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <ctime>
#include <iostream>
#include <sstream>
#include <stdexcept>
#include <thread>

namespace everyday {
namespace {

/// Each side's threads spin for a while after their work, and would slow the next side.
void wait_until_idle() {
    constexpr int most_naps = 30;
    for (int nap = 0; nap < most_naps; ++nap) {
        const std::clock_t before = std::clock();
        std::this_thread::sleep_for(std::chrono::milliseconds(10));
        if (std::clock() - before < CLOCKS_PER_SEC / 500) return;
    }
}

double best_of_a_burst(const Side& side, double burst_seconds) {
    double best = INFINITY;
    Bacon::Timer burst;
    // The first call wakes the threads and fills the cache, so there are always two.
    for (int calls = 0; calls < 2 || burst.time() < burst_seconds; ++calls) {
        Bacon::Timer call;
        side.run();
        best = std::min(best, call.time());
    }
    return best;
}

void print(const Side& side, double seconds) {
    constexpr const char* roles[] = {"usual", "spelling", "in_order", "peer"};
    std::cout << roles[static_cast<int>(side.role)] << '\t' << side.label << '\t' << seconds
              << '\n';
}

void contest(const Row& row, int rounds) {
    const std::vector<Side> sides = row.prepare(row.sizes);
    check(row, sides);
    std::vector<double> best(sides.size(), INFINITY);
    for (int round = 0; round < rounds; ++round)
        for (std::size_t i = 0; i < sides.size(); ++i) {
            wait_until_idle();
            best[i] = std::min(best[i], best_of_a_burst(sides[i], 0.02));
        }
    for (std::size_t i = 0; i < sides.size(); ++i) print(sides[i], best[i]);
}

void glance(const Row& row, int milliseconds) {
    for (const Side& side : row.prepare(row.sizes))
        if (side.role != Role::peer) print(side, best_of_a_burst(side, milliseconds * 1e-3));
}

void alone(const Row& row, int milliseconds, const Sizes& sizes) {
    const std::vector<Side> sides = row.prepare(sizes);
    check(row, sides);
    wait_until_idle();
    print(sides.front(), best_of_a_burst(sides.front(), milliseconds * 1e-3));
}

void list() {
    constexpr const char* parts[] = {"tuning", "held_out", "extra"};
    for (const Row& row : all_rows()) {
        std::cout << row.name << '\t' << row.title << '\t' << row.family << '\t'
                  << parts[static_cast<int>(row.part)];
        for (const Sizes& sizes : {row.sizes, row.sizes_in_sweep}) {
            std::cout << '\t';
            for (const int size : sizes) std::cout << size << ' ';
        }
        std::cout << '\n';
    }
}

void answer(const std::string& request) {
    std::istringstream words(request);
    std::string verb, name;
    int effort = 0;
    words >> verb >> name >> effort;
    Sizes sizes;
    for (int size = 0; words >> size;) sizes.push_back(size);

    const auto row = std::ranges::find(all_rows(), name, &Row::name);
    if (verb == "list")
        list();
    else if (verb == "device")
        std::cout << Bacon::detail::device_name() << '\n';
    else if (verb == "contest" && row != all_rows().end())
        contest(*row, effort);
    else if (verb == "glance" && row != all_rows().end())
        glance(*row, effort);
    else if (verb == "alone" && row != all_rows().end())
        alone(*row, effort, sizes);
    else
        throw std::runtime_error("no such request: " + request);
}

} // namespace
} // namespace everyday

int main() {
    for (std::string request; std::getline(std::cin, request);) {
        try {
            everyday::answer(request);
        } catch (const std::exception& error) {
            std::cout << "wrong\t" << error.what() << '\n';
        }
        std::cout << std::endl;
    }
}
