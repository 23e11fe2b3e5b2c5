// No source can draw Message::broken_ir, so the IR here is broken by hand.
#include "emit/implementation.hh"
#include "messages/diagnostics.hh"

#include <gtest/gtest.h>

namespace bacon::ir {
namespace {

/// A kernel that prints an `int` plus a constant of type `other`.
Kernel printing_sum(Scalar other) {
    Kernel kernel;
    kernel.name = "sum";
    const MemoryId number =
        kernel.add({.space = Space::argument, .element_bytes = 4, .parameter = 0});
    kernel.signature.parameters.push_back({.name = "number", .type = {HostType::Kind::number}});
    const auto constant = [&](Scalar scalar, int value) {
        return kernel.value_of(Constant::of_integer(scalar, value));
    };
    const Value loaded = kernel.new_value(Scalar::i32);
    const Value sum = kernel.new_value(Scalar::i32);
    kernel.body.ops = {
        {.code = Opcode::load,
         .operands = {constant(Scalar::i32, 0)},
         .results = {loaded},
         .memory = number},
        {.code = Opcode::add, .operands = {loaded, constant(other, 5)}, .results = {sum}},
        {.code = Opcode::print, .operands = {sum}, .text = "%d"},
        {.code = Opcode::exit, .label = kernel.label},
    };
    return kernel;
}

std::string messages_for(const Kernel& kernel) {
    Module module{.name = "Broken", .files = {"Broken.bc"}, .kernels = {kernel}};
    Diagnostics diagnostics;
    (void)emit::implement(module, {.verify = true}, diagnostics);
    return diagnostics.render();
}

TEST(Verify, PassesSoundCode) { EXPECT_EQ(messages_for(printing_sum(Scalar::i32)), ""); }

TEST(Verify, BlamesBaconForOperandsOfDifferentTypes) {
    const std::string messages = messages_for(printing_sum(Scalar::i64));
    EXPECT_NE(messages.find("error: this is a bug in Bacon: after"), std::string::npos) << messages;
}

} // namespace
} // namespace bacon::ir
