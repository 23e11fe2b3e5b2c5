// Compiles one file for its messages and its explanation.
#pragma once

#include "lsp/job.hh"
#include "lsp/workspace.hh"

namespace bacon::lsp {

/// Sends a report after each stage, which supersedes the one before. It is an object with a field
/// for each file that was read or looked for, by its URI. That has three lists: the protocol's
/// `diagnostics`, code `actions` for them, and inlay `hints`.
void check(const Workspace& workspace, const std::string& path, const Job::Send& send);

/// Adds to a file's lists the line with which the compiler has given up on it.
void add_failure(Json& lists, const Text& text, const std::string& path, const std::string& line);

} // namespace bacon::lsp
