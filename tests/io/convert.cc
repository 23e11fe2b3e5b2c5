// convert TYPE INPUT [OUTPUT]: loads a file as an array of that type, and saves or prints it.
#include <Bacon/IO.hh>

#include <iostream>

using namespace Bacon;

namespace {

template <class... Types>
const detail::TypeInfo& type_named(const std::string& name) {
    for (const detail::TypeInfo* type : {&detail::type_of<Types>()...})
        if (type->name == name) return *type;
    throw Error("no type is named " + name);
}

} // namespace

int main(int count, char** arguments) try {
    if (count < 3) throw Error("usage: convert TYPE INPUT [OUTPUT]");
    const detail::TypeInfo& type =
        type_named<Array<bool>, Array<cl_char>, Array<uchar>, Array<short>, Array<cl_ushort>,
                   Array<int>, Array<cl_uint>, Array<cl_long>, Array<cl_ulong>, Array<float>,
                   Array<double>, Array2D<float>, Array2D<float3>, Array2D<uchar4>, Array3D<int>>(
            arguments[1]);
    const std::shared_ptr<void> array = type.make();
    detail::load_file(type, array.get(), arguments[2]);
    if (count > 3)
        detail::save_file(type, array.get(), arguments[3]);
    else
        detail::print_value(type, array.get(), std::cout);
} catch (const Error& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
