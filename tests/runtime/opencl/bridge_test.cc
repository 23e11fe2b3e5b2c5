#include <Bacon/OpenCL.hh>

#include "../helpers.hh"

#include <csignal>

using namespace Bacon;

namespace {

cl::Program program_of(const std::string& source) {
    const std::string path = testing::TempDir() + "bacon_own_" + std::to_string(getpid()) + ".cl";
    std::ofstream(path) << source;
    const std::unique_ptr<const char, int (*)(const char*)> remover(path.c_str(), unlink);
    return Context::get_instance()->load_opencl_program(path);
}

TEST(OpenCL, RunsTheUsersOwnKernelsOnOurArrays) {
    const Context* context = Context::get_instance();
    EXPECT_EQ(context->dev, Context::best_opencl_device());
    EXPECT_EQ(context->queue.getInfo<CL_QUEUE_CONTEXT>(), context->ctx);
    EXPECT_EQ(&context->show_timing, &Kernel::show_timing);

    cl::Kernel negate(
        program_of("kernel void negate(global int* a) { a[get_global_id(0)] *= -1; }"), "negate");
    const auto run = [&] { context->queue.enqueueNDRangeKernel(negate, cl::NullRange, 3, 1); };
    const Array<int> array = counting(3);
    const cl::Buffer buffer = array.data();
    EXPECT_EQ(buffer.getInfo<CL_MEM_SIZE>(), array.byte_size());
    negate.setArg(0, buffer);
    run();
    EXPECT_EQ(values_of(by_hand::scale(array, 2)), (Ints{-2, -4, -6}));
    EXPECT_EQ(array.get(2), -3);
    run();
    array.recv_dev();
    EXPECT_EQ(values_of(array), (Ints{1, 2, 3}));
    EXPECT_EQ(Array<int>().data().get(), nullptr);
}

void divide_by_zero_in_a_kernel() {
    cl::Kernel divide(
        program_of("kernel void divide(global int* a) { a[0] = 7 / a[0]; a[1] = 5; }"), "divide");
    const Array<int> numbers(2);
    divide.setArg(0, numbers.data());
    Context::get_instance()->queue.enqueueNDRangeKernel(divide, cl::NullRange, 1, 1);
    EXPECT_EQ(numbers.get(1), 5);
}

void divide_by_zero_on_the_callers_thread() {
    const Setting serial("POCL_DEVICES", "basic");
    divide_by_zero_in_a_kernel();
}

TEST(OpenCL, LetsTheUsersKernelsDivideByZero) {
    divide_by_zero_in_a_kernel();
    EXPECT_IN_NEW_PROCESS(divide_by_zero_on_the_callers_thread);
}

#ifdef __x86_64__ // Not every processor traps.
void divide_by_zero_on_the_host(void (*handler)(int)) {
    std::signal(SIGFPE, handler);
    divide_by_zero_in_a_kernel();
    std::cerr << "the kernel has ended";
    const volatile int zero = 0;
    std::_Exit(100 / zero);
}

TEST(OpenCL, LeavesTheHostsDivisionByZeroToTheHost) {
    GTEST_FLAG_SET(death_test_style, "threadsafe");
    EXPECT_EXIT(divide_by_zero_on_the_host(SIG_DFL), testing::KilledBySignal(SIGFPE), "has ended");
    EXPECT_EXIT(divide_by_zero_on_the_host([](int) { std::_Exit(42); }),
                testing::ExitedWithCode(42), "has ended");
}
#endif

TEST(OpenCL, ReportsAFileThatIsMissingOrWrong) {
    EXPECT_ERROR_WITH((void)Context::load_opencl_program("absent.cl"), "absent.cl: cannot be read");
    EXPECT_ERROR_WITH(program_of("kernel void k() { misspelt; }"), "misspelt");
}

TEST(OpenCL, GetsCopiesOfImages) {
    EXPECT_EQ(Image2D<cl_short>().image_format().image_channel_data_type, cl_uint{CL_SIGNED_INT16});
    EXPECT_EQ(Image3D<cl_ulong>().image_format().image_channel_order, cl_uint{CL_RG});
    const Image2D<uchar> flat(2, 3, {1, 2, 3, 4, 5, 6});
    const Image3D<uchar> deep(2, 1, 3, values_of(flat));
    const cl::CommandQueue& queue = Context::get_instance()->queue;
    uchar pixels[2] = {};
    queue.enqueueReadImage(flat.data(), CL_TRUE, {2, 1, 0}, {1, 1, 1}, 0, 0, &pixels[0]);
    queue.enqueueReadImage(deep.data(), CL_TRUE, {1, 0, 1}, {1, 1, 1}, 0, 0, &pixels[1]);
    EXPECT_EQ((Ints{pixels[0], pixels[1]}), (Ints{6, 5}));
}

} // namespace
