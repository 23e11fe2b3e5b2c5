bacon_test(tiles_test SOURCES tiles_test.cc KERNELS Tiles.bc ALSO_SIMT)
