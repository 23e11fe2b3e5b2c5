// Everything that a host needs in order to call kernels.
#pragma once

#include <Bacon/Array.hh>
#include <Bacon/Context.hh>
#include <Bacon/Error.hh>
#include <Bacon/Image.hh>
#include <Bacon/Kernel.hh>
#include <Bacon/Timer.hh>

// Hosts written for the 2012 Bacon use these without including them.
#include <cassert>
#include <fstream>
#include <iostream>
#include <sstream>
#include <stdio.h>
#include <stdlib.h>

using std::cout; // NOLINT(misc-unused-using-decls)
using std::endl; // NOLINT(misc-unused-using-decls)
