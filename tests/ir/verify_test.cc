#include "../runner/message_log.hh"
#include "ir/text.hh"
#include "ir/verify.hh"
#include "messages/diagnostics.hh"
#include "passes/pipeline.hh"

#include <gtest/gtest.h>

#include <iostream>

namespace bacon::ir {
namespace {

Kernel kernel_of(const std::string& ops) {
    return from_text("memory @a#0 global bytes=4 rank=1\nkernel k ^0 (%0: int, %1: bool) {\n" +
                     ops + "\n}");
}

std::optional<std::string> flaw_of(const Kernel& kernel) {
    return find_flaw(kernel.symbols, kernel.host);
}

TEST(Verify, PassesSoundCode) {
    EXPECT_EQ(flaw_of(kernel_of("%2: int = block ^1 {\n exit ^1 %0\n}\n print %2\n exit ^0")),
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
        const std::string flaw = flaw_of(kernel_of(ops)).value_or("none");
        EXPECT_NE(flaw.find(rule), std::string::npos) << ops << "\n" << flaw;
    }
}

TEST(Verify, FindsAMissingAttribute) {
    Kernel kernel = kernel_of("%2: int = builtin %0 <clz>\n exit ^0");
    kernel.host.body.ops.front().attribute = {};
    EXPECT_NE(flaw_of(kernel).value_or("").find("wrong kind of attribute"), std::string::npos);
}

// No source can draw Message::broken_ir.
TEST(Verify, BlamesBacon) {
    const Options options{.verify = true};
    Diagnostics diagnostics;
    Context context{options, diagnostics, std::cerr};
    EXPECT_FALSE(passes::compile(kernel_of("%2: int = add %0, long(5)\n exit ^0"), context));
    const std::string messages = diagnostics.render();
    EXPECT_NE(messages.find("error: this is a bug in Bacon: after"), std::string::npos) << messages;
    log_messages(messages);
}

} // namespace
} // namespace bacon::ir
