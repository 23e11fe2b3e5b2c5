// convert TYPE INPUT [OUTPUT]: loads a file as that type, and saves or prints it.
#include <Bacon/Array4D.hh>
#include <Bacon/Half.hh>
#include <Bacon/IO.hh>

#include <iostream>

using namespace Bacon;

// As a generated header would describe them.
struct Pose {
    float3 place;
    int steps[2];
};
struct Layer {
    Array2D<float3> weights;
    Array<int> labels;
    float rate = 0.5;
    Pose pose{};
};

template <>
struct detail::Description<Pose> {
    static TypeInfo make() {
        return structure<Pose>("Pose",
                               {field<&Pose::place>("place"), field<&Pose::steps>("steps")});
    }
};
template <>
struct detail::Description<Layer> {
    static TypeInfo make() {
        return structure<Layer>("Layer",
                                {field<&Layer::weights>("weights"), field<&Layer::labels>("labels"),
                                 field<&Layer::rate>("rate"), field<&Layer::pose>("pose")});
    }
};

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
                   Array<double>, Array2D<float>, Array2D<float3>, Array2D<uchar4>, Array3D<int>,
                   Array<half>, Array4D<half>, Layer>(arguments[1]);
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
