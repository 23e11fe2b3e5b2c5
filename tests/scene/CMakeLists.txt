bacon_test(scene_test SOURCES copies.cc gltf.cc lamps.cc mtl.cc nearby.cc packets.cc shading.cc
                              textures.cc
           KERNELS Probes.bc OPTIONS --cpu=host)
target_include_directories(scene_test PRIVATE ${PROJECT_SOURCE_DIR})

# Packets are cut to each number of lanes.
foreach(lanes 8 16)
  add_test(NAME scene_test/simd${lanes} COMMAND scene_test --gtest_filter=Packets.*)
  bacon_test_environment(scene_test/simd${lanes} BACON_VARIANT=simd BACON_LANES=${lanes}
                         BACON_CACHE_DIR=/dev/null)
endforeach()

bacon_python_test(scene_exports exports_test.py)
