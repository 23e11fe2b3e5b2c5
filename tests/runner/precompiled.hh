// What every class includes. Reading it once takes most of the time out of compiling each.
#include <Bacon.hh>
#include <Bacon/detail/Host.hh>
#include <Bacon/detail/Oracle.hh>
#include <Bacon/detail/TypeInfo.hh>
