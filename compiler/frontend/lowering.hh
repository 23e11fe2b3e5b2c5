// Lowers one kernel from Clang's AST, inlining every call. It is naive: each variable is a memory,
// which the passes promote. Any node that it does not list is refused.
#pragma once

#include "frontend/expression_numbers.hh"
#include "frontend/limits.hh"
#include "frontend/places.hh"
#include "frontend/types.hh"

#include <clang/AST/ExprCXX.h>
#include <clang/AST/StmtCXX.h>
#include <llvm/Support/SaveAndRestore.h>

namespace bacon::frontend {

/// What an expression gives: values, a place, both (an assignment), or neither (`void`).
struct Operand {
    Operand() = default;
    Operand(ir::Value value) : values{value} {}
    Operand(ir::Values values) : values(std::move(values)) {}
    Operand(Place place) : place(std::move(place)) {}

    ir::Values values;
    std::optional<Place> place;
};

/// What will be done with an expression. By default it is read at once, so a copy will serve.
struct Use {
    const Place* into = nullptr; ///< A new object that the expression may build itself in.
    bool needs_identity = false; ///< It will be written, or a reference to it kept.
    Reach reach = Reach::element;
};

/// A call of any kind, with its object apart from its arguments.
struct Call {
    const clang::FunctionDecl& callee;
    const clang::Expr* object = nullptr;
    llvm::ArrayRef<const clang::Expr*> arguments;
};

/// Thrown, after an error, when there is no point in going on.
struct TooLarge {};

[[nodiscard]] Call parts_of(const clang::CallExpr& call);
/// The mark of the function that a statement calls, if it is just a call.
[[nodiscard]] std::string_view called_primitive(const clang::Stmt& statement);
/// The expression as the user wrote it: without brackets, and what Clang has wrapped it in.
[[nodiscard]] const clang::Expr& as_written(const clang::Expr& expression);
/// The `double` constant that the grammar has wrapped as an argument of a built-in, if this is one.
[[nodiscard]] const clang::Expr* yielding_literal(const clang::Expr& expression);
/// Visits a statement and then all inside it, but for the bodies of lambdas.
void walk(const clang::Stmt& statement, const std::function<void(const clang::Stmt&)>& visit);

class Lowering {
  public:
    Lowering(const syntax::Program& program, Types& types, Checks checks, Diagnostics& diagnostics,
             ir::Kernel& kernel, bool rebinds)
        : program(program), types(types), diagnostics(diagnostics), kernel(kernel),
          builder(kernel.symbols), places(builder, checks, diagnostics, kernel.has_slices),
          rebinds(rebinds) {}

    void lower_kernel(const clang::FunctionDecl& function, const std::vector<Member>& parameters);

  private:
    using Expr = clang::Expr;
    using Stmt = clang::Stmt;
    using Statements = llvm::ArrayRef<Stmt*>;
    using Kind = DataType::Kind;
    using Value = ir::Value;
    using Values = ir::Values;

    /// One inlined call, or the kernel itself.
    struct Frame {
        const clang::FunctionDecl* function = nullptr;
        bool is_users = true;
        std::string called_as; ///< The function that the user called to get here.
        bool is_kernel = false;
        bool is_in_step = false; ///< In the block of one, and not just in a function that it calls.
        int depth = 0;
        std::optional<Place> self;
        std::map<const clang::Decl*, Place> variables;
        std::map<const Expr*, Operand> stand_ins; ///< Expressions that are already evaluated.
        Value copied_index;                       ///< See `copy_each`.
        ir::Label on_break;
        ir::Label on_continue;
        ir::Label on_return;
        std::optional<Place> result;
        bool result_is_pointer = false; ///< A reference whose identity matters.
        int first_memory = 0;           ///< Those from here on end with the call.
        int expression = 0;             ///< The number of the one that is being lowered.
        bool is_operator = false;       ///< If so, all of it is part of the caller's expression.
        std::map<const clang::Decl*, int> initialisers; ///< Of the variables that are named once.
    };

    /// What BODY or a step knows of its launch. Sizes have axis 0 first.
    struct Launch {
        int rank = 0;
        Values range;
        Values group;
        ir::Label label;
        /// With four axes, the IR has only three, and its last is the product of these.
        Value batch, deep;
        /// What it may return. The first is returned unless an instance stores to `choice`.
        std::vector<const clang::VarDecl*> results;
        std::optional<Place> choice;
    };

    template <class... Arguments>
    [[noreturn]] void refuse(Message message, const Arguments&... arguments) {
        frontend::refuse(diagnostics, builder.where, message, arguments...);
    }

    // kernels.cc
    void lower_sections(Statements statements);
    [[nodiscard]] Operand run_kernel();
    [[nodiscard]] std::vector<const clang::VarDecl*> possible_results(Statements body);
    [[nodiscard]] const clang::VarDecl* first_candidate();
    [[nodiscard]] const clang::VarDecl* returned_variable(const clang::ReturnStmt& statement);
    [[nodiscard]] bool can_be_returned(const Place& place);
    void return_from_kernel(const clang::ReturnStmt& statement);
    void give_result(const Place& source);

    [[noreturn]] void give_up_on_size();
    void check_nesting(const ir::Region& region, int depth);

    // steps.cc
    [[nodiscard]] Launch open_launch(const Stmt& range, const Stmt* group);
    void append_launch(const Launch& made, Statements body, ir::Attribute origin,
                       const Stmt& range);
    void lower_step(const clang::ForStmt& statement);
    [[nodiscard]] Values sizes_in(const Stmt& statement, const std::string& what);
    void fold_batch(Launch& made);
    void name_batch_in_faults(const Launch& made, ir::Region& body);
    [[nodiscard]] Value position(const clang::NamedDecl& variable, syntax::Mark mark);
    void warn_of_missing_axes(Statements body, int rank);
    void need_body(const std::string& what);
    void need_setup(const std::string& what);

    // handles.cc
    [[nodiscard]] Place rebindable(const Place& place);
    [[nodiscard]] Operand rebind(const Call& call);
    [[nodiscard]] Place view(const DataType& type, const std::string& name, Values extents,
                             Value share);
    [[nodiscard]] Place clone(const Place& array);
    /// `slice` or `flat`.
    [[nodiscard]] Place part_of_array(const Call& call, const DataType& type);
    [[nodiscard]] Value size_of_list(const Place& list);
    [[nodiscard]] Place list_as_array(const Place& list, const DataType& type);
    void pass_arrays();

    // derivatives.cc
    struct Parts;
    [[nodiscard]] Operand derivative(const clang::CallExpr& expression, std::string_view step);
    [[nodiscard]] Place copy_of(const Place& place);
    void find_parts(const Place& place, Parts& parts);
    [[nodiscard]] Place copy_by_step(const Place& array);
    void make_whole(const Parts& parts);
    [[nodiscard]] Values contents_of(const Parts& parts);
    void fill(const Parts& parts, std::span<const Value> contents);
    Values append_marker(ir::Opcode code, Values operands, std::size_t count, const Values& models);
    [[nodiscard]] Place vary(const Expr& input);
    [[nodiscard]] Place slope(const Expr& output, const DataType& input);
    [[nodiscard]] Place follow(const Call& call);
    [[nodiscard]] Place gradient_of_kernel(const clang::FunctionDecl& target, const DataType& type);
    [[nodiscard]] Values weights_of(const Parts& outputs, const clang::ParmVarDecl* given);

    // lambdas.cc
    [[nodiscard]] Place closure(const clang::LambdaExpr& lambda, Use use);
    void bind_captures(const clang::CXXRecordDecl& record);
    [[nodiscard]] Values function_value(const clang::FunctionDecl& function);
    [[nodiscard]] Call resolve(const clang::CallExpr& call);

    // statements.cc
    void lower_statements(Statements statements);
    void lower_statement(const Stmt* statement);
    void dispatch_statement(const Stmt& statement);
    void lower_if(const clang::IfStmt& statement);
    void lower_switch(const clang::SwitchStmt& statement);
    [[nodiscard]] Value matches(Value subject, const clang::SwitchCase& label);
    void lower_loop(const std::function<Value()>& before, const std::function<void()>& body,
                    const std::function<Value()>& after);
    [[nodiscard]] Value test(const Stmt* preparation, const Expr* condition);
    void lower_range_for(const clang::CXXForRangeStmt& statement);
    void lower_return(const clang::ReturnStmt& statement);

    // objects.cc
    void declare(const clang::VarDecl& variable);
    [[nodiscard]] ir::Space space_of(const clang::VarDecl& variable, const DataType& type);
    [[nodiscard]] Values lengths_of(clang::QualType type, const std::string& name);
    [[nodiscard]] Operand named(const clang::DeclRefExpr& reference);
    [[nodiscard]] Operand global_constant(const clang::VarDecl& variable);
    [[nodiscard]] Place table(const DataType& type, std::string name,
                              const std::vector<ir::Constant>& scalars);
    [[nodiscard]] Place string_table(const clang::StringLiteral& literal);
    [[nodiscard]] Operand object_of(const Expr& base, Use use);
    [[nodiscard]] Place self_of(const Expr& object, Use use);
    [[nodiscard]] Operand member(const clang::MemberExpr& access, Use use);
    [[nodiscard]] Place field_of(const Place& whole, const clang::FieldDecl& field);
    [[nodiscard]] Place subscript(const clang::ArraySubscriptExpr& access, Use use);
    [[nodiscard]] Place dereference(const Expr& pointer, const Values& address,
                                    clang::QualType type);
    [[nodiscard]] Values address_of(const Expr& expression);
    [[nodiscard]] Place destination(const Expr& expression, Use use);
    [[nodiscard]] Operand initialiser_list(const clang::InitListExpr& list, Use use);
    [[nodiscard]] Place copy_each(const clang::ArrayInitLoopExpr& loop, Use use);
    [[nodiscard]] Operand zero(const Expr& expression, Use use);
    void initialise(const Place& target, const Expr& initialiser);
    void initialise_field(const Place& whole, const clang::FieldDecl& field,
                          const Expr& initialiser);
    Operand assign(Place left, const Expr& right);

    // expressions.cc
    Operand lower(const Expr& expression, Use use = {});
    [[nodiscard]] Operand dispatch(const Expr& expression, Use use);
    [[nodiscard]] Values values(const Operand& operand);
    [[nodiscard]] Values values(const Expr& expression) { return values(lower(expression)); }
    [[nodiscard]] Value value(const Expr& expression) { return values(expression).front(); }
    [[nodiscard]] Place place(const Expr& expression, Use use = {.needs_identity = true});
    [[nodiscard]] const DataType& type_of(clang::QualType type);
    [[nodiscard]] const DataType& type_of(const Expr& expression);
    [[nodiscard]] Location located(clang::SourceLocation place) const;
    [[nodiscard]] Value known_integer(const Expr& expression);
    [[nodiscard]] Value converted(Value value, ir::Type type);
    /// The same, where the type may be `half`.
    [[nodiscard]] Value converted(Value value, const DataType& type);
    /// A value of the type, as arithmetic takes it: a `half` becomes a `float`.
    [[nodiscard]] Value as_read(Value value, const DataType& type);
    [[nodiscard]] Value number(const Expr& expression) {
        return as_read(value(expression), type_of(expression));
    }
    [[nodiscard]] Operand cast(const clang::CastExpr& cast, Use use);
    void check_pointer_cast(clang::QualType from, clang::QualType to);
    [[nodiscard]] Value size_of(const clang::UnaryExprOrTypeTraitExpr& query);
    [[nodiscard]] Operand property(const clang::PseudoObjectExpr& access);
    void note_type(clang::QualType spelt);
    void note_double_arithmetic(const Expr& operation);

    // operators.cc
    [[nodiscard]] Operand unary(const clang::UnaryOperator& operation);
    [[nodiscard]] Operand increment(const clang::UnaryOperator& operation);
    [[nodiscard]] Operand binary(const clang::BinaryOperator& operation, Use use);
    [[nodiscard]] Operand compound_assignment(const clang::CompoundAssignOperator& operation);
    [[nodiscard]] Value logical(const clang::BinaryOperator& operation);
    [[nodiscard]] Value arithmetic(const clang::BinaryOperator& operation, Value left, Value right);
    [[nodiscard]] Value numbered(ir::Op op, ir::Type type);
    void end_expression();
    [[nodiscard]] Values pointer_arithmetic(const clang::BinaryOperator& operation,
                                            const Values& left, const Values& right);
    [[nodiscard]] int stride_of(clang::QualType pointer);
    [[nodiscard]] Operand conditional(const clang::ConditionalOperator& choice, Use use);
    [[nodiscard]] Value choose_components(const clang::ConditionalOperator& choice,
                                          const Expr& mask);

    // calls.cc
    [[nodiscard]] Operand lower_call(const clang::CallExpr& expression, Use use);
    [[nodiscard]] Operand construct(const clang::CXXConstructExpr& construction, Use use);
    Operand inline_call(const Call& call, Frame callee, Use use);
    [[nodiscard]] Place bind(const clang::ParmVarDecl& parameter, const Expr& argument,
                             const Frame& callee);
    [[nodiscard]] Operand run_body(Use use);
    [[nodiscard]] Operand primitive(const clang::CallExpr& expression, syntax::Mark mark, Use use);
    [[nodiscard]] Value operation(const clang::CallExpr& expression, syntax::Mark mark);
    [[nodiscard]] Value atomic(const Call& call, std::string_view name);
    void push(const Call& call);
    void fail(const Expr& text, const Expr& data);
    void print(const Call& call);
    [[nodiscard]] std::optional<std::string> text_of(const Expr& expression);
    [[nodiscard]] Values each_value(llvm::ArrayRef<const Expr*> expressions);
    [[nodiscard]] bool is_users(const clang::Decl& declaration) const;

    // reductions.cc
    using Combine = std::function<Values(const Values& old, const Values& fresh)>;
    void reduce(const Expr& statement);
    void reduce_assignment(const Expr& target, const Expr& combined);
    void reduce_by_operator(const Expr& target, clang::BinaryOperatorKind kind,
                            const Expr* operand);
    void reduce_by_extreme(const Expr& target, const clang::CallExpr& call, const Expr& operand);
    void reduce_by_function(const Expr& target, const clang::CallExpr& call, const Expr& old,
                            const Expr& operand);
    [[nodiscard]] Values reduced_operand(const Expr& operand, const DataType& target);
    void append_reduce(const Place& target, const Values& scalars, std::string name,
                       const Combine& combine);

    const syntax::Program& program;
    Types& types;
    Diagnostics& diagnostics;
    ir::Kernel& kernel;
    ir::Builder builder;
    Places places;
    ExpressionNumbers expressions;
    bool rebinds; ///< Whether any handle is assigned to, so that SETUP must keep them in variables.
    std::vector<const clang::FunctionDecl*> passed_functions;

    Frame* frame = nullptr;
    const Launch* launch = nullptr; ///< Null in SETUP.
    bool has_refused = false;       ///< If so, some variables may be missing.
    int nodes = 0;
    int expression_depth = 0;
    int statement_depth = 0;
    int call_depth = 0;
    int derivative_depth = 0; ///< How many derivatives are being taken of what is being lowered.

    std::map<const clang::VarDecl*, Operand> constants;
    std::vector<ir::Op> prologue; ///< Computes the file's constants that Clang cannot.
    std::vector<clang::QualType> made_void;
    std::vector<clang::QualType> taken_from_void;
    bool names_double = false;
    std::vector<std::pair<Location, std::string>> double_literals; ///< With the float to write.
};

} // namespace bacon::frontend
