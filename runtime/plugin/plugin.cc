#include "plugin/plugin.hh"

#include "plugin/any_array.hh"
#include "plugin/loaded_code.hh"
#include "plugin/routes.hh"

#include <fstream>
#include <sstream>
#include <system_error>

namespace Bacon::inline BACON_ABI::detail {

using plugin::KernelRow;
using BeforeStep = KernelEntry::BeforeStep;

/// What a generated class's method does around the statements that the plugin has.
class Plugin::Method {
  public:
    Method(const KernelRow& row, LoadedTypes& types, const std::map<std::string, Method>& siblings)
        : row(row), parameters(types.of(*row.arguments)),
          result(row.result ? &types.of(*row.result) : nullptr), siblings(siblings) {
        for (const auto& [path, parameter] : rows_of(row.parts, &plugin::PartRow::path)) {
            const TypeInfo::Field* field = parameter < 0 ? nullptr : &parameters.fields[parameter];
            parts.push_back({field, Route(field ? LoadedType::of(*field->type) : *result, path)});
        }
    }

    [[nodiscard]] KernelEntry entry() const {
        std::vector<ParameterUse> uses;
        for (const plugin::FieldRow& field :
             rows_of(row.arguments->fields, &plugin::FieldRow::name))
            uses.push_back({field.initial != nullptr, {}});
        for (const auto& [path, parameter] : rows_of(row.written, &plugin::PartRow::path))
            uses[parameter].written.emplace_back(path);
        return {&parameters, uses, result, std::bind_front(&Method::call, this), row.prints};
    }

  private:
    struct PartOfCall {
        const TypeInfo::Field* parameter; ///< Or else it is in the result.
        Route route;
    };

    struct Caller final : plugin::Caller {
        Caller(const Method& method, const Kernel& like, void* arguments, const BeforeStep& hook)
            : method(method), like(like), arguments(arguments), hook(hook) {}

        [[nodiscard]] const Kernel& object() const override { return like; }
        [[nodiscard]] plugin::Part part(int row) const override {
            const auto& [parameter, route] = method.parts[row];
            return route.follow(parameter ? parameter->locate(arguments) : result.get());
        }
        void before_step() const override {
            if (hook) hook();
        }

        const Method& method;
        const Kernel& like;
        void* arguments;
        const BeforeStep& hook;
        std::shared_ptr<void> result = method.result ? method.result->make() : nullptr;
    };

    std::shared_ptr<void> call(const Kernel& like, void* arguments, const BeforeStep& hook) const {
        if (!row.run) throw std::logic_error(parameters.name + " has not been compiled");
        build_trees(parameters, arguments);
        Caller caller(*this, like, arguments, hook);
        row.run(caller);
        return std::move(caller.result);
    }

    void build_trees(const LoadedType& type, void* object) const {
        if (type.row->measure)
            siblings.at(type.row->measure).measure(*static_cast<AnyTree*>(object));
        if (type.row->kind != plugin::TypeRow::holder) return;
        for (const TypeInfo::Field& field : type.fields)
            build_trees(LoadedType::of(*field.type), field.locate(object));
    }

    /// Builds the tree, if no earlier call has. This kernel gives each shape's corners.
    void measure(const AnyTree& tree) const {
        AnyTree::View& view = tree.view();
        const std::lock_guard lock(view.building);
        if (view._nodes.size() > 0) return;
        const std::shared_ptr<void> arguments = parameters.make();
        const auto argument = [&](int position) -> AnyArray& {
            return *static_cast<AnyArray*>(parameters.fields[position].locate(arguments.get()));
        };
        Array<float3> corners(2 * view._shapes.size());
        argument(0) = view._shapes;
        argument(1).view(corners.ptr(), {corners.cols()});
        // On a new object: ranks of a cluster may differ in which trees they have built.
        call(Kernel(), arguments.get(), {});
        view.size = view._shapes.extents()[0];
        view._nodes = build_shape_tree(corners);
    }

    const KernelRow& row;
    const LoadedType& parameters;
    const LoadedType* result;
    const std::map<std::string, Method>& siblings;
    std::vector<PartOfCall> parts;
};

class Plugin::State {
  public:
    explicit State(std::string_view bytes) : root(load_code(LinkedCode::from_bytes(bytes))) {
        const auto* first = static_cast<const KernelRow*>(root.get());
        for (const KernelRow& row : rows_of(first, &KernelRow::arguments)) {
            const auto added = methods.try_emplace(row.arguments->name, row, types, methods).first;
            if (row.is_public) kernels.push_back(added->second.entry());
        }
    }

    KernelTable kernels;

  private:
    std::shared_ptr<const void> root;
    LoadedTypes types;
    std::map<std::string, Method> methods;
};

Plugin::Plugin(std::string_view bytes) : state(std::make_unique<State>(bytes)) {}

Plugin::~Plugin() = default;

Plugin Plugin::from_file(const std::string& path) {
    const std::ifstream file(path, std::ios::binary);
    if (!file) throw Error("cannot read " + path + ": " + std::generic_category().message(errno));
    std::ostringstream bytes;
    bytes << file.rdbuf();
    return Plugin(bytes.view());
}

const KernelTable& Plugin::kernels() const { return state->kernels; }

} // namespace Bacon::inline BACON_ABI::detail
