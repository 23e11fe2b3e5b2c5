#include "kernels.hh"

namespace by_hand {

using namespace Bacon::detail;

namespace {

Shape line_of(int length) { return {.global = {static_cast<std::size_t>(length), 1, 1}}; }

constinit const KernelInfo flip_info = plain_kernel("flip", R"(
    kernel void flip(FAULT, global const int* restrict source, global int* restrict target) {
        target[get_global_id(0)] = source[get_global_size(0) - 1 - get_global_id(0)];
    })");

// Instances run backwards, so that the records are out of order on any device.
constinit const KernelInfo gather_info = plain_kernel("gather", R"(
    kernel void gather(FAULT, global const int* pushes, global int* visits, int first, int words,
                             global long* records, int capacity, global uint* counters) {
        const int i = first + get_global_size(0) - 1 - get_global_id(0);
        visits[i] += 1;
        if (pushes[i] < 0) counters[1] = 1;
        for (int n = 0; n < pushes[i]; ++n) {
            const uint slot = atomic_inc(counters);
            if (slot >= capacity) continue;
            global long* record = records + slot * (1L + (words + 1) / 2);
            record[0] = i;
            *(global int*)(record + 1) = 1000 * i + n;
        }
    })");

const FaultSite blur_faults[] = {{FaultSite::index, {"Blur.bc", 14}, "source", 2},
                                 {FaultSite::pointer, {"Blur.bc", 15}, "p", 0},
                                 {FaultSite::pointer, {"Blur.bc", 16}, "", 0},
                                 {FaultSite::division, {"Blur.bc", 17}, "", 0},
                                 {FaultSite::user, {"checks.bch", 2}, "100%s \"wrong\"", 0}};

constexpr const char* blur_source = R"(
    kernel void blur(FAULT, global int* marks, int site) {
        const int col = get_global_id(0), row = get_global_id(1);
        if (row != 3 || col != 5) {
            marks[row * 8 + col] = 1;
            return;
        }
        *fault = (Fault){site + 1, {col, row, 0}, {-4, 512, 510, 511}};
    })";

} // namespace

constinit const KernelInfo blur_info{"blur", "blur", prelude, {blur_source}, blur_faults,
                                     2,      false,  false,   false};

constinit const KernelInfo scale_info = plain_kernel("scale", R"(
    kernel void scale(FAULT, global const int* values, global int* scaled, int factor) {
        scaled[get_global_id(0)] = factor * values[get_global_id(0)];
    })");

Array<int> scale(const Array<int>& values, int factor, int count) {
    Call call(Bacon::Kernel(), scale_info);
    Buffer& input = call.bind("values", values, Access::read);
    Buffer& output = call.allocate("scaled", {"Scale.bc", 3}, sizeof(int), {input.extent(0)},
                                   count < 0 ? Contents::any : Contents::zero);
    call.launch(line_of(count < 0 ? input.extent(0) : count),
                {{input, Access::read}, {output, Access::write}, factor});
    call.finish();
    Array<int> result;
    output.share_with(result);
    return result;
}

void flip(const Array<int>& source, Array<int>& target) {
    Call call(Bacon::Kernel(), flip_info);
    Buffer& output = call.bind("target", target, Access::write);
    Buffer& input = call.bind("source", source, Access::read);
    call.launch(line_of(input.extent(0)), {{input, Access::read}, {output, Access::write}});
    call.finish();
}

void blur(Array<int>& marks, Fault fault) {
    Call call(Bacon::Kernel(), blur_info);
    Buffer& output = call.bind("marks", marks, Access::write);
    call.launch({.global = {8, 4, 1}}, {{output, Access::write}, static_cast<int>(fault)});
    call.finish();
}

Array<int> gather(const Array<int>& pushes, Array<int>& visits, int words, int launches) {
    Call call(Bacon::Kernel(), gather_info);
    Buffer& counts = call.bind("visits", visits, Access::read_write);
    Buffer& input = call.bind("pushes", pushes, Access::read);
    Buffer& found = call.list("found", {"Gather.bc", 4}, words * sizeof(int));
    const int share = input.extent(0) / launches;
    for (int launch = launches - 1; launch >= 0; --launch)
        call.launch(line_of(share), {{input, Access::read},
                                     {counts, Access::read_write},
                                     launch * share,
                                     words,
                                     {found, Access::write}});
    call.finish();
    Array<int> firsts(found.extent(0));
    const auto* elements = reinterpret_cast<const int*>(found.read());
    for (std::size_t i = 0; i < firsts.size(); ++i) firsts.set(i, elements[i * words]);
    return firsts;
}

std::int64_t probe(const KernelInfo& info, const Shape& shape,
                   std::initializer_list<std::int64_t> constants, std::int64_t private_bytes) {
    Call call(Bacon::Kernel(), info);
    for (const std::int64_t constant : constants) call.specialise(constant);
    call.reserve(private_bytes, 0);
    Buffer& answer = call.allocate("answer", {}, 8, {1}, Contents::any);
    call.launch(shape, {{answer, Access::write}});
    call.finish();
    return *reinterpret_cast<const std::int64_t*>(answer.read());
}

} // namespace by_hand
