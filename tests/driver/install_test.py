"""Bacon outside its checkout, and in other people's builds."""

import unittest

from workspace import BUILD, SOURCE, Workspace, host, kernel


class Project(Workspace):
    """A user's project, whose program prints 10."""

    def setUp(self) -> None:
        super().setUp()
        self.environment.update(SOURCE=str(SOURCE), BUILD=str(BUILD), ROOT=str(self.root))
        self.enter("my project")
        self.write("shared/gain.bch", "#define GAIN 2\n")
        self.write("kernels/Gain.bc", kernel("GAIN * x", before='#include "gain.bch"'))
        self.write("main.cc", host("Gain"))
        self.write("five.txt", "1 5")

    def check_commands(self) -> None:
        self.shell("bacon -I shared kernels/Gain.bc")
        self.assertEqual(self.build_and_run(), "10\n")
        self.assertEqual(self.shell("bacon run -I shared kernels/Gain.bc a=five.txt"), "1\n10 \n")

    def check_cmake(self, finding: str, generator: str) -> None:
        self.write("CMakeLists.txt", f"""
            cmake_minimum_required(VERSION 3.20)
            project(User CXX)
            {finding}
            add_library(kernels SHARED)
            bacon_add_kernels(kernels kernels/Gain.bc OPTIONS -I shared)
            add_executable(main main.cc)
            target_link_libraries(main kernels)
        """)
        self.shell(f"cmake -B out -G '{generator}'")
        build = "cmake --build out --parallel $(nproc) --target main"
        self.assertEqual(self.shell(f"{build} >&2; out/main"), "10\n")
        self.assertNotIn("Compiling the kernels", self.shell(build))
        self.edit("shared/gain.bch", "#define GAIN 3\n")
        self.assertEqual(self.shell(f"{build} >&2; out/main"), "15\n")


class Installed(Project):
    def install(self, name: str = "moved") -> None:
        self.shell(f'cmake --install "$BUILD" --prefix ../first && mv ../first "../{name}"')
        self.use_prefix(self.root / name)

    def test_find_package_with_make(self) -> None:
        self.install("moved prefix")
        self.check_cmake("find_package(Bacon 1.0 REQUIRED)", "Unix Makefiles")

    def test_find_package_with_ninja(self) -> None:
        self.install()
        self.check_cmake("find_package(Bacon REQUIRED)", "Ninja")

    def test_pkg_config(self) -> None:
        self.install()
        self.environment["PKG_CONFIG_PATH"] = f"{self.root}/moved/lib/pkgconfig"
        self.shell("bacon -I shared kernels/Gain.bc")
        self.shell("g++ main.cc gen/Gain.cc $(pkg-config --cflags --libs bacon)")
        self.assertEqual(self.shell("./a.out"), "10\n")
        mentions = self.attempt('grep -rIlF -e "$SOURCE" -e "$BUILD" gen ../moved')
        self.assertEqual(mentions.stdout, "")

    def test_flags_from_a_prefix_with_a_space(self) -> None:
        self.install("moved prefix")
        done = self.attempt('eval "set -- $(bacon --ccflags)"; ls "${1#-I}"')
        self.assertIn("Bacon.hh", done.stdout)
        self.assertIn("backticks cannot carry", done.stderr)

    def test_the_debian_package(self) -> None:
        self.shell('cpack --config "$BUILD/CPackConfig.cmake" -B ../package')
        depends = self.shell("dpkg-deb --field ../package/bacon_*.deb Depends")
        recommends = self.shell("dpkg-deb --field ../package/bacon_*.deb Recommends")
        self.assertRegex(depends, "libclang-cpp.*libsleef3")
        self.assertNotRegex(depends, r"opencl-icd|g\+\+|-dev")
        self.assertRegex(recommends, r"g\+\+.*ocl-icd-opencl-dev.*libsleef-dev")
        self.shell("dpkg-deb --extract ../package/bacon_*.deb ../system")
        self.shell("test -f ../system/usr/share/man/man1/bacon.1*")
        self.use_prefix(self.root / "system/usr")
        self.check_commands()
        self.write("Six.bc", "kernel int six() { return 6; }")
        self.assertEqual(self.shell("PATH=../system/usr/bin bacon run Six.bc"), "6\n")


class FromSource(Project):
    """Each of these builds Bacon anew."""

    def test_a_clone(self) -> None:
        self.shell("""
            git clone --quiet "file://$SOURCE" ../clone
            cmake -S ../clone -B ../clone/build -DBUILD_TESTING=OFF
            cmake --build ../clone/build --parallel $(nproc)
            cmake --install ../clone/build --prefix ../first
            rm -rf ../clone; mv ../first ../moved
        """)
        self.use_prefix(self.root / "moved")
        self.check_commands()

    def test_add_subdirectory_with_each_file_compiled_alone(self) -> None:
        self.check_cmake(f"""
            set(BACON_UNITY_BUILD OFF)
            add_subdirectory("{SOURCE}" bacon)""", "Unix Makefiles")

    def test_fetch_content(self) -> None:
        self.check_cmake(f"""
            include(FetchContent)
            FetchContent_Declare(Bacon GIT_REPOSITORY "file://{SOURCE}" GIT_TAG HEAD)
            FetchContent_MakeAvailable(Bacon)""", "Ninja")


if __name__ == "__main__":
    unittest.main()
