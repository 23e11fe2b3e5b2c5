#pragma once

#include "ir/walk.hh"

#include <fmt/format.h>

namespace bacon::emit {

/// Prints a function as C statements. What C++ and OpenCL C spell differently is virtual.
class Printer {
  public:
    Printer(const ir::Symbols& symbols, const ir::Function& function,
            const std::vector<std::string>& files)
        : symbols(symbols), function(function), files(files) {}
    virtual ~Printer() = default;

  protected:
    [[nodiscard]] virtual std::string type_name(ir::Type type) const = 0;
    [[nodiscard]] virtual std::string literal(ir::Constant constant) const = 0;
    /// The value of an op that has one result and no region.
    [[nodiscard]] virtual std::string expression(const ir::Op& op) = 0;
    /// Prints a `function`'s call, or an op that has neither results nor regions and is no jump.
    virtual void statement(const ir::Op& op) = 0;
    /// What goes before the braces of a loop or a piece, and what goes after them.
    [[nodiscard]] virtual std::pair<std::string, std::string> frame_of(const ir::Op& op) const = 0;
    /// Whether the op's spelling repeats its operands, which then had better be names.
    [[nodiscard]] virtual bool repeats_operands(const ir::Op& /*op*/) const { return false; }
    [[nodiscard]] virtual bool limits_nesting() const { return false; }

    void print_body();
    /// Prints the region of a `function`, which leaves its results in variables of their names.
    void print_body(const ir::Op& owner);
    void mark_place(Location where);
    template <class... Arguments>
    void line(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
        write_line(fmt::format(format, std::forward<Arguments>(arguments)...));
    }

    /// A name, a literal or an expression, safe to use as the operand of any operator.
    [[nodiscard]] std::string use(ir::Value value) const;
    /// The same without outer brackets, for where nothing binds tighter.
    [[nodiscard]] std::string bare(ir::Value value) const;
    [[nodiscard]] std::string list(const ir::Values& values) const;
    [[nodiscard]] std::string name(ir::Value value) const;
    [[nodiscard]] std::string name(ir::MemoryId memory) const;
    [[nodiscard]] ir::Type type(ir::Value value) const { return symbols.type(value); }
    /// The bytes of a table, as an initialiser.
    [[nodiscard]] std::string contents(ir::MemoryId table) const;

    const ir::Symbols& symbols;
    const ir::Function& function;
    const std::vector<std::string>& files;
    std::string text;
    /// Without it, the lines that follow a mark count on from it, which is wrong in a debugger.
    bool marks_every_line = false;

  private:
    void print_whole(const ir::Region& body, const ir::Op& owner);
    void count_uses(const ir::Region& region);
    void write_line(const std::string& code);
    void print(const ir::Region& region, const ir::Op* owner);
    void print_value(const ir::Op& op, bool may_inline);
    void print_construct(const ir::Op& op);
    void print_branch(const ir::Op& op);
    void print_nested(const std::string& head, const ir::Region& region, const ir::Op& owner,
                      const std::string& tail = "");
    void print_jump(const ir::Op& op, const ir::Op* owner);
    [[nodiscard]] bool is_too_deep() const;

    struct Inlined {
        std::string text;
        bool needs_brackets;
    };

    std::unordered_map<ir::Value, int> uses;
    std::unordered_map<ir::Value, Inlined> inlined;
    std::map<ir::Label, const ir::Op*> constructs;
    std::set<ir::Label> jumped_to;
    std::vector<ir::Label> loops;
    Location place;
    int depth = 1;
};

[[nodiscard]] std::string name_in_c(const ir::Symbols& symbols, ir::MemoryId memory);

/// A floating-point number that C reads back to the same bits.
[[nodiscard]] std::string finite_literal(ir::Constant constant);

} // namespace bacon::emit
