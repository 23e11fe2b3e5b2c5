// The names of OpenCL's status codes.
#pragma once

#include <Bacon/Error.hh>

#include <cstdio>

inline const char* cl_strerror(int status) { return Bacon::detail::status_name(status); }
inline void cl_perror(int status) { std::fprintf(stderr, "%s\n", cl_strerror(status)); }
