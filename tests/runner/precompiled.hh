// What every plugin includes. Reading it once takes most of the time out of compiling each.
#include <Bacon.hh>
#include <Bacon/detail/Host.hh>
#include <Bacon/detail/KernelTable.hh>
#include <Bacon/detail/Oracle.hh>
