// What a host could write with this release, and no program of the release's own does.
#define B 16
#define V 8

#include <Bacon.hh>
#include <Bacon/IO.hh>
#include <Bacon/Mesh.hh>

#include <tuple>

using namespace Bacon;

// Later releases have these names, in headers of their own.
struct half {};
struct Array4D {};
struct Scene {};
struct Material {};
struct Texture {};
struct Environment {};
struct mat4 {};
using Own = std::tuple<half, Array4D, Scene, Material, Texture, Environment, mat4>;

// A temporary array can be assigned to.
static_assert(std::is_assignable_v<Array<int>, Array<int>> &&
              std::is_assignable_v<Array2D<int>, Array2D<int>> &&
              std::is_assignable_v<Array3D<int>, Array3D<int>> &&
              std::is_assignable_v<Image2D<int>, Array2D<int>> &&
              std::is_assignable_v<Image3D<int>, Array3D<int>>);

// A call with a vector looks in the vector's namespace too.
template <int index, class Vector>
double component(const Vector& vector) {
    return vector[index];
}
static_assert(std::is_same_v<decltype(component<1>(float3{} + float3{})), double>);
