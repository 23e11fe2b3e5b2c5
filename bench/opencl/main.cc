// Against what one would write first in OpenCL itself.
#include "gen/BlockedProduct.hh"
#include "gen/Streams.hh"
#include "harness/opencl.hh"
#include "products/contests.hh"

namespace bench {
namespace {

void plain_product_contest(int n) {
    PlainKernel plain(R"(
        kernel void peer(global const float* a, global const float* b, global float* c, int n) {
            int row = get_global_id(1), col = get_global_id(0);
            float total = 0;
            for (int k = 0; k < n; ++k) total += a[row * n + k] * b[k * n + col];
            c[row * n + col] = total;
        })");
    Products kernels;
    product_contest<float>(
        n, "", [&](auto& a, auto& b) { return kernels.multiply(a, b); },
        [&](auto& a, auto& b, auto& c) { plain.run(n, n, a.data(), b.data(), c.data(), n); });
}

// The peer leaves its barriers to the driver, and has no checks. `n` is a multiple of 16.
void blocked_product_contest(int n) {
    PlainKernel plain(R"(
        kernel void peer(global const float* a, global const float* b, global float* c, int n) {
            local float left[16][16], right[16][16];
            int row = get_global_id(1), col = get_global_id(0);
            int y = get_local_id(1), x = get_local_id(0);
            float total = 0;
            for (int start = 0; start < n; start += 16) {
                left[y][x] = a[row * n + start + x];
                right[y][x] = b[(start + y) * n + col];
                barrier(CLK_LOCAL_MEM_FENCE);
                for (int k = 0; k < 16; ++k) total += left[y][k] * right[k][x];
                barrier(CLK_LOCAL_MEM_FENCE);
            }
            c[row * n + col] = total;
        })",
                      {16, 16});
    BlockedProduct kernels;
    product_contest<float>(
        n, "", [&](auto& a, auto& b) { return kernels.multiply(a, b, 16); },
        [&](auto& a, auto& b, auto& c) { plain.run(n, n, a.data(), b.data(), c.data(), n); });
}

// Each side is timed over many calls, since the best single one is luck.
void tiny_call_contest(int count) {
    constexpr int calls = 500;
    PlainKernel plain(R"(
        kernel void peer(float a, global const float* x, global float* y) {
            y[get_global_id(0)] += a * x[get_global_id(0)];
        })");
    const auto x = randomised(Bacon::Array<float>(count));
    Bacon::Array<float> ours(count);
    Bacon::Array<float> theirs(count);
    Streams kernels;
    const auto call = [&] {
        for (int i = 0; i < calls; ++i) kernels.add_scaled(2, x, ours);
    };
    const auto launch = [&] {
        const cl::Buffer input = x.data();
        const cl::Buffer output = theirs.data();
        for (int i = 0; i < calls; ++i) plain.run(1, count, 2.0F, input, output);
    };
    serve({.work = calls, .ours = call, .peers = {launch}, .difference = [&] {
               return difference(ours, theirs);
           }});
}

} // namespace

void workload(const Arguments& arguments) {
    if (arguments.word(0) == "blocked") return blocked_product_contest(arguments.number(1));
    (arguments.word(0) == "product" ? plain_product_contest
                                    : tiny_call_contest)(arguments.number(1));
}

} // namespace bench
