// bench_setup_loops TRIPS: prints the kernel's time as `bacon run --time` does.
#include "gen/SetupLoops.hh"

#include <string>

int main(int count, char** words) {
    Bacon::Kernel::show_timing = true;
    return count == 2 && SetupLoops().work(std::stoi(words[1])) > 0 ? 0 : 1;
}
