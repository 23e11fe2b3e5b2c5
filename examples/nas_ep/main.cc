#include "common/CommandLine.hh"
#include "gen/NasEp.hh"

#include <cstdio>
#include <stdexcept>

int main(int argc, char** argv) {
    int power = 24;
    return examples::run(
        argc, argv, "Runs the EP kernel of the NAS Parallel Benchmarks.",
        {{"power", &power, "draw 2^power pairs: class S is 24, W is 25 and A is 28"}}, [&] {
            if (power > 31) throw std::range_error("--power must be at most 31");
            Bacon::Array<int> rings(10);
            const Bacon::double2 sums = NasEp().sum_deviates(1L << power, rings);
            std::printf("Sums: %.15e %.15e\n", sums.x, sums.y);
            for (int ring = 0; ring < rings.cols(); ++ring)
                std::printf("Ring %d: %d\n", ring, rings.get(ring));
        });
}
