// Everything that a host needs in order to call kernels.
#pragma once

#include <Bacon/Array.hh>
#include <Bacon/Context.hh>
#include <Bacon/Error.hh>
#include <Bacon/Image.hh>
#include <Bacon/Kernel.hh>
#include <Bacon/Timer.hh>
