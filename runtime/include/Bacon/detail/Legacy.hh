// Hosts written for the 2012 Bacon use these without including them.
#pragma once

#include <cassert>
#include <fstream>
#include <iostream>
#include <sstream>
#include <stdio.h>
#include <stdlib.h>

using std::cout; // NOLINT(misc-unused-using-decls)
using std::endl; // NOLINT(misc-unused-using-decls)
