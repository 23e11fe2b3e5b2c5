#pragma once

// Generated files assert the number, and the namespace keeps two runtimes in one process apart.
// `using namespace Bacon` brings in its name too, so that must be none that a host would pick.
#define BACON_ABI_VERSION 2
#define BACON_ABI bacon_abi_2
