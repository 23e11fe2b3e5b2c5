bacon_test(tiles_test SOURCES tiles_test.cc KERNELS Tiles.bc ALSO_OPENCL)

# Devices whose groups are too small for the work-items that stage operands together.
foreach(size 1 100)
  add_test(NAME tiles_test/groups_of_${size} COMMAND tiles_test)
  bacon_test_environment(tiles_test/groups_of_${size} BACON_CACHE_DIR=/dev/null BACON_VARIANT=simt
                         POCL_MAX_WORK_GROUP_SIZE=${size})
endforeach()
