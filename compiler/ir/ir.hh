// The IR: typed SSA values in structured regions. A kernel is one host function, with its helpers
// inlined. Each `launch` in it holds the code of one instance, until that becomes a function too.
#pragma once

#include "ir/attributes.hh"
#include "ir/interface.hh"
#include "ir/type.hh"
#include "messages/location.hh"

#include <map>
#include <optional>
#include <span>
#include <tuple>

namespace bacon::ir {

/// An index into one of a kernel's tables. False when it refers to nothing.
template <class Tag>
struct Id {
    int index = -1;

    explicit operator bool() const { return index >= 0; }
    friend bool operator==(Id, Id) = default;
    friend bool operator<(Id a, Id b) { return a.index < b.index; }
};

/// Visible from its definition to the end of that region. Constants are visible everywhere.
using Value = Id<struct ValueTag>;
using MemoryId = Id<struct MemoryTag>;
using Label = Id<struct LabelTag>;
using Values = std::vector<Value>;

/// opcodes.def says what each means.
enum class Opcode : std::uint8_t {
#define OPCODE(name, kind) name,
#include "ir/opcodes.def"
};
template <>
inline constexpr std::array names<Opcode>{
#define OPCODE(name, kind) #name,
#include "ir/opcodes.def"
};

enum class Space : std::uint8_t {
    variable, ///< A variable or a private array: of the host in SETUP, of one instance in BODY.
    global,   ///< A container that is a parameter, or is made in SETUP.
    local,    ///< Shared by a group.
    table,    ///< File-scope constant data.
    argument, ///< The bytes of a C++ argument without containers. Read only, and in SETUP only.
    list,     ///< A `List`: only declared, pushed to and returned.
};
template <>
inline constexpr std::array names<Space>{"variable", "global",   "local",
                                         "table",    "argument", "list"};

/// Floats or doubles that lie one after another.
struct Reals {
    int offset = 0;
    int count = 0;
    Scalar scalar = Scalar::f32;
};

/// Bytes, laid out as OpenCL C would. A bool is one byte. A 3-vector has room for four, and
/// accesses touch three.
struct Memory {
    std::string name; ///< As the user would write it, for messages: `scene.spheres`.
    Space space = Space::variable;
    int element_bytes = 0; ///< The whole size, where `rank` is 0.
    int rank = 0;          ///< How many extents multiply `element_bytes`.

    /// Where it comes from a parameter, which one, and which part of it. Such a memory has no
    /// `declare`, and nor has a table.
    int parameter = -1;
    Path path;
    bool is_const = false; ///< A `const` parameter, for whose value code may be specialised.

    /// Accessed through a pointer or as raw bytes, and so perhaps not as what its bytes hold.
    bool is_untyped = false;
    bool stays_in_memory = false;       ///< A variable that is not to be promoted.
    bool is_packet = false;             ///< A variable that a `share` names.
    std::vector<std::uint8_t> contents; ///< Of a table.
    /// If there are any, it only stands for these arrays, and the offset of an access to it
    /// includes the `start` of one.
    std::vector<MemoryId> choices;
    bool is_unzeroed = false; ///< The library promises to fill it before it is read.
    bool is_view = false; ///< An array of SETUP that stands for whichever it is given at run time.
    bool has_many_ranks = false;   ///< Such a view, of arrays whose ranks differ.
    std::vector<Reals> reals;      ///< In an element of a container.
    std::vector<MemoryId> aliases; ///< The arrays that may be the same as this one.
    Value row_length; ///< In a work-item: its last extent, if addresses have a pitch in place of
                      ///< that.
    int id = 0;       ///< What a pointer to it holds, once `pointers` has run.
    Location where;
};

struct Fault {
    enum class Kind : std::uint8_t {
        index,    ///< Operands: the indices, then as many extents.
        pointer,  ///< No operands. `text` names the pointer, if it has a name.
        division, ///< No operands.
        user,     ///< `assert` or `fail`. One operand: the data.
        extent,   ///< Operands: the extents, of which one is above INT_MAX.
        rule,     ///< No operands. `text` says what is wrong.
        slice,    ///< Operands: the index, and then the extents.
    };
    Kind kind = Kind::user;
    std::string text; ///< The array's name, or the user's message.
    Location where;
    int rank = 0;           ///< How many indices there are. The builder fills it in.
    bool has_batch = false; ///< Whether two more operands follow: `$batch` and `$dep`.
};

struct Op;

/// Ends with exactly one terminator.
struct Region {
    Values parameters;
    std::vector<Op> ops;
};

struct Op {
    Opcode code = Opcode::exit;
    Values operands;
    Values results;
    std::vector<Region> regions;
    Label label;     ///< A construct's own; for `exit` and `repeat`, the enclosing one they name.
    MemoryId memory; ///< See `Address`.
    int rank = 0;    ///< See `Address`.
    std::int64_t number = 0; ///< opcodes.def says what it counts.
    Attribute attribute;
    std::vector<int> offsets;    ///< Of `reduce` and `push`: where each scalar goes, in bytes.
    Value mask;                  ///< If set, only lanes in which it is true take part.
    bool in_bounds = false;      ///< An access is inside its memory, whether or not it is reached.
    bool is_sole_writer = false; ///< No other instance of the launch writes where this store does.
    /// Integer arithmetic fits its type, whether or not it is reached. A division has a positive
    /// divisor, and a dividend that is not negative.
    bool never_wraps = false;
    bool skips_zeroing = false; ///< What a `declare` makes is written before it is read.
    Location where;

    [[nodiscard]] Value result() const { return results.front(); }

    template <class Kind>
    [[nodiscard]] const Kind& get() const {
        return std::get<Kind>(attribute);
    }
    template <class Kind>
    [[nodiscard]] bool has(const Kind& wanted) const {
        return std::holds_alternative<Kind>(attribute) && get<Kind>() == wanted;
    }
};

/// Code that passes work on as a whole: a kernel's host code, an instance's body, or a work-item.
/// It may use values and memories that some other function of the kernel defines.
struct Function {
    Region body;
    Label label{0}; ///< `exit` to it ends the function.
};

/// A place in memory: `offset` bytes past the start of the element at `indices`, in a dense
/// row-major array of `extents`. With no indices, `offset` counts from the start of the memory.
/// Code before the access has checked all of it. An access's operands are the offset, `rank`
/// indices, `rank` extents, its data, and last `which` if there is one; `number` is the stride.
struct Address {
    MemoryId memory;
    Value which;    ///< Instead of `memory`: an `int` that came from `memory_id`.
    Value offset;   ///< `int` or `long`.
    Values indices; ///< `int`s, slowest first.
    Values extents;
    std::int64_t element_bytes = 0;
};

[[nodiscard]] Address address_of(const Op& access);
[[nodiscard]] Values data_of(const Op& access);

struct ValueInfo {
    Type type;
    std::optional<Constant> constant;
};

/// What the ops of a kernel's functions refer to.
class Symbols {
  public:
    std::vector<Memory> memories;
    std::vector<Fault> faults;
    std::map<Value, std::string> names; ///< The user's names for values, kept in generated code.

    [[nodiscard]] Value new_value(Type type);
    [[nodiscard]] Value value_of(Constant constant); ///< Equal constants are one value.
    [[nodiscard]] Label new_label() { return {++last_label}; }
    [[nodiscard]] MemoryId add(Memory memory);

    [[nodiscard]] Type type(Value value) const { return values[value.index].type; }
    [[nodiscard]] std::optional<Constant> constant(Value value) const {
        return values[value.index].constant;
    }
    [[nodiscard]] std::optional<std::int64_t> integer(Value value) const; ///< If a constant one.
    [[nodiscard]] int value_count() const { return static_cast<int>(values.size()); }
    [[nodiscard]] const Memory& memory(MemoryId id) const { return memories[id.index]; }
    [[nodiscard]] Memory& memory(MemoryId id) { return memories[id.index]; }

  private:
    std::vector<ValueInfo> values;
    std::map<std::tuple<Scalar, int, std::uint64_t>, Value> constants;
    int last_label = 0;
};

struct Kernel {
    std::string name;
    Location where;
    bool is_public = true;   ///< If not, Bacon added it, and only its own class calls it.
    bool has_steps = false;  ///< Whether SETUP launches anything, or has handles that change.
    bool has_slices = false; ///< If so, accesses need `fit_slices`.
    Signature signature;
    Symbols symbols;
    Function host;
};

struct Module {
    std::string name;               ///< The class: `Foo` for Foo.bc.
    std::vector<std::string> files; ///< What `Location::file` counts, spelt as in messages.
    std::vector<Declaration> declarations;
    std::vector<Kernel> kernels;
};

enum class OpKind : std::uint8_t { arithmetic, query, access, effect, construct, terminator };

[[nodiscard]] OpKind kind_of(Opcode code);

/// `==`, `!=`, `<` or `<=`.
[[nodiscard]] bool is_comparison(Opcode code);
[[nodiscard]] bool commutes(Opcode code);
[[nodiscard]] inline Opcode opcode_of(Combiner combiner) {
    return *named<Opcode>(name_of(combiner));
}

} // namespace bacon::ir
