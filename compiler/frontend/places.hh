// Variables, elements and pointers as IR memory, with the checks that keep each access inside.
#pragma once

#include "frontend/data_type.hh"
#include "frontend/refusal.hh"
#include "ir/builder.hh"
#include "options.hh"

namespace bacon::frontend {

/// Where an object is. It has been checked already, unless it is a pixel.
struct Place {
    const DataType* type = nullptr;
    std::string name; ///< For faults.
    ir::Address address;
    /// Of an array whose lengths are known at run time. Or of a container, in which case `address`
    /// is that of the elements, with the indices that a slice has fixed; without them, it is where
    /// the container's handle is stored.
    ir::Values extents;
    /// In a variable: the first and the end byte of the array within which the offset varies.
    std::vector<int> confines;
    ir::Value valid; ///< With `--checks=skip`: false if the place does not exist.
    bool is_pixel =
        false; ///< Its indices are yet to be clamped for a read, or checked for a write.

    int fixed_indices = 0; ///< Of a pixel: how many of those came from `slice`, and are settled.

    [[nodiscard]] bool is_bound_handle() const {
        return type->kind == DataType::Kind::list ||
               (type->kind == DataType::Kind::container && !extents.empty());
    }
};

/// How far an index may go: `&a[a.size]` is a pointer, though not an element.
enum class Reach { element, end };

enum class Intent { read, write };

class Places {
  public:
    Places(ir::Builder& builder, Checks checks, Diagnostics& diagnostics, bool has_slices)
        : builder(builder), has_slices(has_slices), checks(checks), diagnostics(diagnostics) {}

    ir::Builder& builder;
    const bool has_slices;

    /// A new object, all zero. Containers and arrays of run-time length have `extents`.
    [[nodiscard]] Place variable(const DataType& type, std::string name = {},
                                 ir::Space space = ir::Space::variable, ir::Values extents = {});
    /// All of a memory that needs no `declare`.
    [[nodiscard]] Place whole(const DataType& type, ir::Memory memory);

    [[nodiscard]] Place part(Place whole, const DataType& type, int offset);
    /// Of a container, an array or a vector. The indices may have any integer type.
    [[nodiscard]] Place element(const Place& whole, const ir::Values& indices,
                                Reach reach = Reach::element);
    /// Loops over an array, from index `first`.
    void for_each_element(const Place& array, int first,
                          const std::function<void(const Place&)>& visit);
    [[nodiscard]] Place element_unchecked(const Place& array, ir::Value index);
    [[nodiscard]] ir::Value length_of(const Place& array);
    [[nodiscard]] ir::Value bytes_of(const Place& place); ///< An `int`.
    /// Clamps or checks a pixel. Any other place is as it was.
    [[nodiscard]] Place settled(Place place, Intent intent);
    /// The container that a handle now stands for.
    [[nodiscard]] Place opened(const Place& container);

    // These take a container that has been opened.
    [[nodiscard]] Place slice(Place whole, const DataType& type, ir::Value index);
    [[nodiscard]] Place flat(Place whole, const DataType& type);
    /// As `long`s: where it begins among the elements of its memory, and how many it has.
    [[nodiscard]] ir::Value first_element(const Place& container);
    [[nodiscard]] ir::Value element_count(const Place& container);
    /// With copies of `filler` in front, to make `count`.
    [[nodiscard]] ir::Values padded(ir::Values values, int filler, int count = highest_rank);

    /// One value for a number, two for a pointer, and `values_in_handle` for a container.
    [[nodiscard]] ir::Values load(const Place& place);
    void store(const Place& place, const ir::Values& values);
    void copy(const Place& to, const Place& from);
    /// Each scalar of a plain object, in order.
    [[nodiscard]] ir::Values load_scalars(const Place& place);
    void store_scalars(const Place& place, std::span<const ir::Value> scalars);
    /// Runs `write` unless the place does not exist. If `result` is given, `write` makes one value.
    ir::Values modify(const Place& place,
                      const std::function<ir::Values(const ir::Address&)>& write,
                      std::optional<ir::Type> result = {});

    [[nodiscard]] ir::Values pointer_to(const Place& place);
    [[nodiscard]] ir::Values pointer_to_elements(const Place& container);
    [[nodiscard]] ir::Values null_pointer();
    [[nodiscard]] ir::Values advanced(const ir::Values& pointer, ir::Value count, int stride);
    [[nodiscard]] Place pointee(const ir::Values& pointer, const DataType& type, std::string name);

    /// What a reference that is stored at `reference` stands for.
    [[nodiscard]] Place referent(const Place& reference, const DataType& type);

    void check_divisor(ir::Value divisor);
    /// The extents of an array or a range, as `int`s. One that is too large is a fault.
    [[nodiscard]] ir::Values narrowed_extents(ir::Values extents, const std::string& name);
    /// The converse of `fail`: goes on only if `condition` holds, whatever `--checks` says.
    void insist(ir::Value condition, const std::function<void()>& fault);

  private:
    [[nodiscard]] ir::Value require(ir::Value condition, const std::function<void()>& fault);
    [[nodiscard]] ir::Value check_indices(const std::string& name, const ir::Values& indices,
                                          const ir::Values& extents, Reach reach);
    [[nodiscard]] ir::Value are_inside(const ir::Values& indices, const ir::Values& extents,
                                       Reach reach);
    void index_fault(const std::string& name, const ir::Values& indices, const ir::Values& extents,
                     ir::Fault::Kind kind = ir::Fault::Kind::index);
    [[nodiscard]] ir::Value both(ir::Value first, ir::Value second);
    [[nodiscard]] ir::Address moved(ir::Address address, ir::Value bytes);
    [[nodiscard]] ir::Value id_of(const ir::Address& address);
    [[nodiscard]] ir::Value read(const Place& place, int offset, ir::Type type);
    void write(const Place& place, int offset, ir::Value value);
    ir::Values guarded(ir::Value valid, const std::function<ir::Values()>& access,
                       std::optional<ir::Type> result);

    /// What a reference holds, where lowering knows that. Functions and lists have to be known.
    struct Referent {
        ir::MemoryId memory;
        ir::Values pointer; ///< Constants, but for the id of a memory.
        friend bool operator==(const Referent&, const Referent&) = default;
    };
    void remember(const Place& reference, const ir::Values& pointer);
    [[nodiscard]] std::optional<Referent> recall(const Place& reference) const;

    Checks checks;
    Diagnostics& diagnostics;
    std::map<std::pair<ir::MemoryId, ir::Value>, std::optional<Referent>> referents; ///< By place.
    std::map<ir::Value, ir::MemoryId> ids;
};

} // namespace bacon::frontend
