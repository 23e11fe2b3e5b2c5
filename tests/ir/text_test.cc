#include "ir/text.hh"

#include <gtest/gtest.h>

namespace bacon::ir {
namespace {

TEST(Text, ReadsBackEveryPartOfAnOp) {
    const std::string text = R"(memory @scene.spheres#0 global bytes=16 rank=1 parameter=2 const
memory @#1 list bytes=8 rank=0
kernel every_part ^0 (%0: int, %1: bool8) {
  %2: float3 = load @scene.spheres#0 int(0), %0, %0 rank=1 number=16 mask=%1 in_bounds
  %4: float3 = multiply %2, float3(-0)
  %6: double = loop ^1 double(inf) <per_lane> (%8: double) {
    branch ^2 bool(1) {
      exit ^1 double(1e-300)
    } {
      exit ^2
    }
    repeat ^1 %8
  }
  push @#1 int(0), %0, ulong(-1) offsets=[0, 4]
  print %6 "a \"quote\", a \\ and two
lines"
  %12: int = add %0, %0 never_wraps
  %13: int = atomic @scene.spheres#0 int(0), %0 <xor>
  %14: double = builtin %6 <sqrt>
  %15: int = work_item number=1 <local_id>
  runtime %0 <grid.cut>
  declare @#1 skips_zeroing
  set_result @#1 "scene" "spheres"
  exit ^0
}
)";
    const Kernel kernel = from_text("// A comment.\n" + text);
    EXPECT_EQ(to_text(kernel.symbols, kernel.host, kernel.name), text);
}

std::string complaint(const std::string& ops) {
    try {
        (void)from_text("kernel k ^0 {\n" + ops);
    } catch (const std::runtime_error& error) {
        return error.what();
    }
    return "";
}

TEST(Text, NamesTheLineAndWhatWasExpected) {
    EXPECT_EQ(complaint("exit ^0\n\nleave\n"), "line 4: expected an opcode");
    EXPECT_EQ(complaint("print %3\n"), "line 2: expected a value that is defined earlier");
    EXPECT_EQ(complaint("%1: int5 = axis\n"), "line 2: expected a type");
    EXPECT_EQ(complaint("%1: int, %1: int = axis\n"), "line 2: expected a new value");
    EXPECT_EQ(complaint("declare @a#0\n"), "line 2: expected a memory that is listed");
    EXPECT_EQ(complaint("print int(1.5)\n"), "line 2: expected a number");
    EXPECT_EQ(complaint("%1: int = builtin <sine>\n"), "line 2: expected a built-in function");
    EXPECT_EQ(complaint("print \"open\n"), "line 2: expected a closing quote");
    EXPECT_EQ(complaint("exit ^0\n} }"), "line 3: expected the end");
}

} // namespace
} // namespace bacon::ir
