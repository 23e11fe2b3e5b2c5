// Operands and results stay on the device, on both sides.
#include "harness/opencl.hh"
#include "products/contests.hh"

#include <clblast.h>

namespace bench {
namespace {

struct ClBlast {
    PlainKernel finish_layer{R"(
        kernel void peer(global const float* bias, global float* outputs) {
            size_t at = get_global_id(1) * get_global_size(0) + get_global_id(0);
            outputs[at] = clamp(outputs[at] + bias[get_global_id(0)], 0.0f, 6.0f);
        })"};

    static std::string note() {
        return "CLBlast " + std::to_string(CLBLAST_VERSION_MAJOR) + "." +
               std::to_string(CLBLAST_VERSION_MINOR) + " ran with the tuning that it ships.";
    }

    template <class T>
    static void multiply(Transposed transposed, const Bacon::Array2D<T>& left,
                         const Bacon::Array2D<T>& right, Bacon::Array2D<T>& product) {
        const auto form = [&](Transposed side) {
            return transposed == side ? clblast::Transpose::kYes : clblast::Transpose::kNo;
        };
        cl::CommandQueue& queue = Bacon::Context::get_instance()->queue;
        const std::size_t n = left.rows();
        require_success(static_cast<int>(clblast::Gemm<T>(
            clblast::Layout::kRowMajor, form(Transposed::left), form(Transposed::right), n, n, n, 1,
            left.data()(), 0, n, right.data()(), 0, n, 0, product.data()(), 0, n, &queue())));
        require_success(queue.finish());
    }

    void add_bias_and_clamp(const Bacon::Array<float>& bias, Bacon::Array2D<float>& outputs) {
        finish_layer.run(outputs.rows(), outputs.cols(), bias.data(), outputs.data());
    }
};

} // namespace

void workload(const Arguments& arguments) { product_workload(ClBlast{}, arguments); }

} // namespace bench
