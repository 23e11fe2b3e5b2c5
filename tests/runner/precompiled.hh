// What every plugin includes. Reading it once takes most of the time out of compiling each.
#include <Bacon.hh>
#include <Bacon/detail/Call.hh>
#include <Bacon/detail/KernelTable.hh>

#include <cmath>
