// Launches that Bacon adds by itself, for derivatives.
#pragma once

#include "ir/builder.hh"

namespace bacon::ir {

/// Appends a launch over `sizes`, which has axis 0 first.
void append_launch(Builder& builder, Values sizes, const std::function<void()>& body);

/// Runs `body` on the device for each point of a box, whose one to four extents are slowest first.
void for_each_point(Builder& builder, const Values& extents,
                    const std::function<void(const Values&)>& body);

} // namespace bacon::ir
