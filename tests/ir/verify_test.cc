#include "emit/implementation.hh"
#include "ir/text.hh"
#include "ir/verify.hh"
#include "messages/diagnostics.hh"

#include <gtest/gtest.h>

namespace bacon::ir {
namespace {

Kernel kernel_of(const std::string& ops) {
    return from_text("memory @a#0 global bytes=4 rank=1\nkernel k ^0 (%0: int, %1: bool) {\n" +
                     ops + "\n}");
}

TEST(Verify, PassesSoundCode) {
    EXPECT_EQ(find_flaw(kernel_of("%2: int = block ^1 {\n exit ^1 %0\n}\n print %2\n exit ^0")),
              std::nullopt);
}

TEST(Verify, FindsABreachOfEachRule) {
    const std::pair<const char*, const char*> breaches[] = {
        {"", "a region is empty"},
        {"exit ^0\n exit ^0", "ends with its only terminator"},
        {"block ^1 {\n %2: int = axis\n exit ^1\n}\n print %2\n exit ^0", "not in scope"},
        {"block ^1 {\n repeat ^1\n}\n exit ^0", "must end its own loop"},
        {"exit ^0 %0", "must match the results"},
        {"add %0, %0\n exit ^0", "wrong arity"},
        {"%2: int = select %0, %0, %0\n exit ^0", "not a bool of the right width"},
        {"%2: int = convert int4(1)\n exit ^0", "the widths differ"},
        {"%2: int = add %0, long(5)\n exit ^0", "the types differ"},
        {"%2: int = load @a#0 int(0), %0 rank=1\n exit ^0", "address is incomplete"},
        {"reduce ^1 @a#0 int(0) rank=2 {\n exit ^1\n}\n exit ^0", "address is incomplete"},
        {"%2: int = load @a#0 float(0)\n exit ^0", "the offset is no integer"},
        {"push @a#0 int(0), %0\n exit ^0", "each scalar needs an offset"},
        {"branch ^1 %1 {\n exit ^1\n}\n exit ^0", "wrong number of regions"},
        {"branch ^1 %0 {\n exit ^1\n} {\n exit ^1\n}\n exit ^0", "not one bool"},
        {"loop ^1 %0 {\n exit ^1\n}\n exit ^0", "do not match the parameters"},
        {"block ^0 {\n exit ^0\n}\n exit ^0", "its label is in use"}};
    for (const auto& [ops, rule] : breaches) {
        const std::string flaw = find_flaw(kernel_of(ops)).value_or("none");
        EXPECT_NE(flaw.find(rule), std::string::npos) << ops << "\n" << flaw;
    }
}

// No source can draw Message::broken_ir.
TEST(Verify, BlamesBacon) {
    Module module{.name = "Broken",
                  .files = {"Broken.bc"},
                  .kernels = {kernel_of("%2: int = add %0, long(5)\n exit ^0")}};
    Diagnostics diagnostics;
    (void)emit::implement(module, {.verify = true}, diagnostics);
    const std::string messages = diagnostics.render();
    EXPECT_NE(messages.find("error: this is a bug in Bacon: after"), std::string::npos) << messages;
}

} // namespace
} // namespace bacon::ir
