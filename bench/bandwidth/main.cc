// Against the device's own copy of a buffer. Both sides read and write as many bytes, so the speed
// is the share of the copy's bandwidth that the kernel reaches.
#include "gen/Bandwidth.hh"
#include "harness/contest.hh"
#include "harness/opencl.hh"

#include <numeric>

namespace bench {
namespace {

using Field = Bacon::Array2D<float>;

Side copies_of(std::size_t bytes, int times) {
    auto* context = &*Bacon::Context::get_instance();
    const cl::Buffer from(context->ctx, CL_MEM_READ_WRITE, bytes);
    const cl::Buffer to(context->ctx, CL_MEM_READ_WRITE, bytes);
    require_success(context->queue.enqueueFillBuffer(from, 1.0F, 0, bytes));
    return [=] {
        for (int i = 0; i < times; ++i)
            require_success(context->queue.enqueueCopyBuffer(from, to, 0, 0, bytes));
        require_success(context->queue.finish());
    };
}

void sum_contest(int n) {
    const Field values = randomised(Field(n, n), 0, 1);
    const double expected = std::accumulate(values.begin(), values.end(), 0.0);
    float total = 0;
    serve({.work = static_cast<double>(values.size()),
           .ours = [&] { total = Bandwidth().sum(values); },
           .peers = {copies_of(values.byte_size() / 2, 1)},
           .difference = [&] { return std::abs(total - expected) / expected; },
           .tolerance = 1e-6,
           .note = "A sum only reads, so its peer copies half of the array."});
}

/// The largest error of a step, which made `after` from `before`.
double error_of_step(const Field& before, const Field& after) {
    const std::size_t n = before.cols();
    const float* u = before.begin();
    const float* next = after.begin();
    double worst = 0;
    for (std::size_t row = 1; row + 1 < n; ++row) {
        for (std::size_t at = row * n + 1; at < row * n + n - 1; ++at) {
            const float mean = 0.25F * (u[at - n] + u[at + n] + u[at - 1] + u[at + 1]);
            const double gap = std::abs(next[at] - mean);
            worst = std::isnan(gap) ? INFINITY : std::max(worst, gap);
        }
    }
    return worst;
}

void stencil_contest(int n) {
    constexpr int pairs = 5;
    Field u = randomised(Field(n, n), 0, 1);
    Field next = u.clone();
    serve({.work = 2.0 * pairs * static_cast<double>(u.size()),
           .ours = [&] { Bandwidth().smooth(u, next, pairs); },
           .peers = {copies_of(u.byte_size(), 2 * pairs)},
           .difference = [&] { return error_of_step(next, u); },
           .tolerance = 1e-6});
}

} // namespace

void workload(const Arguments& arguments) {
    (arguments.word(0) == "sum" ? sum_contest : stencil_contest)(arguments.number(1));
}

} // namespace bench
