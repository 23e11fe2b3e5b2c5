#pragma once

#include "io/lines.hh"
#include "mesh/surface.hh"

#include <map>
#include <streambuf>

namespace Bacon::inline BACON_ABI::detail {

/// Feeds tinyobjloader the statements that make a surface, one at a time, so that `lines` is always
/// at the one being read. Checks each first: the loader reads a missing or misspelt number as 0.
class ObjStatements : public std::streambuf {
  public:
    explicit ObjStatements(Lines& lines) : lines(lines) {}

    /// The first statement that is no part of OBJ, if there was one.
    [[nodiscard]] const std::optional<Problem>& first_stranger() const { return stranger; }
    /// That of the latest `s`, which the loader has no callback for.
    [[nodiscard]] int smoothing_group() const { return group; }
    /// What follows each `mtllib`.
    [[nodiscard]] const std::vector<std::string>& libraries() const { return library_names; }

  private:
    int_type underflow() override;
    bool read_statement();
    bool keep_statement();
    void enter_group(std::string_view name);

    Lines& lines;
    std::string statement;
    std::optional<Problem> stranger;
    std::map<std::string, int> group_numbers;
    std::vector<std::string> library_names;
    int group = Surface::smoothing_unstated;
};

} // namespace Bacon::inline BACON_ABI::detail
