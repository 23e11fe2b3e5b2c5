#pragma once

// Generated files assert the number, and the namespace keeps two runtimes in one process apart.
#define BACON_ABI_VERSION 1
#define BACON_ABI v1
