"""Statements and helpers. Every loop counts to a small bound that nothing else can change."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from draft import Array, Draft, Helper, Scope, Variable
from expressions import Expressions
from tree import BOOL, INT, LONG, SHORT, STATEMENT, UCHAR, UINT, Node, Type, joined, line, node

# Every instance stirs what it sees into this, so that a wrong turn shows in its result.
TRACE = Variable("trace", UINT)

# All NaNs must count as one, since their bits differ between devices. A product that a function
# returns is never fused, and one of two `whole` numbers is exact. A `churn` is short to write
# and long as code.
PRELUDE = """\
template <class T> T times(T a, T b) { return a * b; }
template <class T> T whole(T a) { return trunc(clamp(a, T(-99), T(99))); }
int trade(local Array<int> board, int me, int gift, int other) {
    board[me] = gift;
    barrier(CLK_LOCAL_MEM_FENCE);
    gift = board[other];
    barrier(CLK_LOCAL_MEM_FENCE);
    return gift;
}
uint step_of(uint a, uint b) { return (a ^ a >> 13) * 40503u + (b ^ a << 3); }
uint steps_of(uint a, uint b) { return step_of(step_of(step_of(a, b), b), b); }
uint churn(uint a, uint b) { return steps_of(steps_of(steps_of(a, b), b), b); }
constexpr short table[4] = {3, -7, 250, 0};
uint bits(float x) { return x == x ? as_uint(x) : 1u; }
uint bits(double x) { return x == x ? (uint)(as_ulong(x) ^ as_ulong(x) >> 32) : 1u; }
"""


def stir(variable: Variable) -> list[Node]:
    """Statements that make `trace` depend on the variable."""
    def word(part: Variable) -> str:
        if part.type.is_float:
            return f"bits({part.text})"
        return f"(uint)({part.text} ^ {part.text} >> 32)" if "long" in part.type.name else part.text

    elements = [variable] if "#" not in variable.text else [
        replace(variable, text=variable.text.replace("#", str(index))) for index in range(4)]
    return [line("trace = trace * 31 + #;", word(part))
            for element in elements for part in element.parts if part.type.is_scalar]


@dataclass(frozen=True)
class Statements:
    draft: Draft
    scope: Scope
    depth: int = 2  # How many more levels may nest.

    def values(self, uniform: bool = False) -> Expressions:
        return Expressions(self.draft, self.scope, self.draft.pick(1, 1, 2, 2, 2, 3), uniform)

    def inside(self, scope: Scope) -> "Statements":
        return Statements(self.draft, scope, self.depth - 1)

    def some(self, least: int, most: int) -> Node:
        """Statements that add their variables to this scope."""
        count = self.draft.random.randint(least, most)
        return joined([self.statement() for _ in range(count)], type=STATEMENT)

    def block(self, *variables: Variable, exits: list[str] | None = None) -> Node:
        inner = self.inside(self.scope.inner(*variables, exits=exits))
        known = len(inner.scope.variables)
        parts = [inner.some(1, 3)]
        for variable in inner.scope.variables[known:][:1]:
            parts += stir(variable)[:2]
        if self.draft.chance(0.5):
            parts.append(line("trace = trace * 7 + #;", self.draft.random.randrange(1, 99)))
        if inner.scope.exits and self.draft.chance(0.08):
            parts.append(inner.leave())
        return joined(parts, type=STATEMENT)

    def statement(self) -> Node:
        nests = self.depth  # Outer levels branch and loop more often.
        forms: list[tuple[float, Callable[[], Node]]] = [
            (3, self.declaration), (6, self.assignment), (0.5, self.private_array),
            (0.5, self.pointer), (0.3, self.straying_pointer),
            (0.5 * bool(self.scope.arrays), self.array_pointer),
            (0.4 * bool(self.scope.arrays), self.chosen_array),
            (3 * nests, self.branch), (1.7 * nests, self.counted_loop),
            (1 * nests, self.divergent_loop), (0.6 * nests, self.switch),
            (1.0 * len(self.scope.exits), self.guarded_exit),
            (2.5 * bool(self.scope.effects), self.effect),
            (1.0 * self.draft.may_fault, self.assertion)]
        return self.draft.weighted(*forms)()

    def declaration(self, type: Type | None = None) -> Node:
        type = type or (BOOL if self.draft.chance(0.1) else self.draft.any_type())
        variable = Variable(self.draft.fresh("v"), type, uniform=self.draft.chance(0.25))
        value = self.values(variable.uniform).of(type)
        self.scope.variables.append(variable)
        if self.draft.chance(0.05):
            return line("# #;", type, variable.text)
        return line("# # = #;", type, variable.text, value)

    def private_array(self) -> Node:
        name, type = self.draft.fresh("t"), self.draft.any_type()
        values = [replace(self.values(), depth=0).of(type) for _ in range(self.draft.pick(1, 4))]
        self.scope.variables.append(Variable(f"{name}[# & 3]", type))
        return line("# #[4] = {#};", type, name, joined(values, ", "))

    def pointer(self) -> Node:
        name, values = self.draft.fresh("p"), self.values()
        targets = [part for whole in self.scope.writable() for part in whole.parts
                   if part == whole or part.text.rstrip("012").endswith(".f")]
        first = self.draft.pick(*targets)
        second = self.draft.pick(*[each for each in targets if each.type == first.type])
        addresses = values.place(first), values.place(second)
        if self.draft.chance(0.25):
            self.scope.variables.append(Variable(f"(*{name}[# & 1])", first.type))
            return line("#* #[2] = {&#, &#};", first.type, name, *addresses)
        condition = values.condition()
        self.scope.variables.append(Variable(f"(*{name})", first.type))
        return line("#* # = # ? &# : &#;", first.type, name, condition, *addresses)

    def straying_pointer(self) -> Node:
        """To the first field of a struct, and on from there into the others, of other sizes."""
        draft, name, values = self.draft, self.draft.fresh("p"), self.values()
        first, second, third = (draft.pick(UCHAR, SHORT, INT, LONG) for _ in range(3))
        struct, record = draft.fresh("R", at_file_scope=True), draft.fresh("r")
        draft.declarations.append(
            line(f"struct {struct} {{ {first} row[2]; {second} f1; {third} f2; }};"))
        reach = f"sizeof({struct}) / sizeof({first})" + " + 1" * draft.may_fault
        statements = line(f"{struct} {record};\n{record}.f1 = #;\n{first}* {name} = {record}.row;\n"
                          f"if (#) {name}[(uint)# % ({reach})] = #;", values.of(second),
                          values.condition(), values.of(INT), values.of(first))
        self.scope.variables += [Variable(f"{record}.f1", second), Variable(f"{record}.f2", third),
                                 Variable(f"{name}[(uint)# % ({reach})]", first)]
        return statements

    def array_pointer(self) -> Node:
        """To an element of one array, or of either of two; or to a place near that element."""
        draft, name, values = self.draft, self.draft.fresh("p"), self.values()
        first = draft.pick(*self.scope.arrays)
        second = draft.pick(*[each for each in self.scope.arrays if each.element == first.element])
        address = node(None, "&#", values.element_of(first))
        if draft.chance(0.6):
            address = node(None, "# ? # : &#", values.condition(), address,
                           values.element_of(second))
        strays = draft.may_fault and draft.chance(0.4)
        self.scope.variables.append(
            Variable(f"{name}[# & 3]" if strays else f"(*{name})", first.element, writable=False))
        return line("const #* # = #;", first.element, name, address)

    def chosen_array(self) -> Node:
        """A handle that names any of the arrays that are like one."""
        first = self.draft.pick(*self.scope.arrays)
        alike = [array for array in self.scope.arrays if array.type == first.type]
        extents = tuple(size if all(each.extents[dimension] == size for each in alike) else "?"
                        for dimension, size in enumerate(first.extents))
        handle = replace(first, name=self.draft.fresh("chosen"), extents=extents)
        choice = self.choice_of(handle, alike)
        self.scope.arrays.append(handle)
        return node(None, "#", choice)

    def choice_of(self, handle: Array, arrays: list[Array]) -> Node:
        """Declares the handle: by `?:`, by a function's branches, or from one of some structs."""
        draft, values = self.draft, self.values(uniform=self.draft.chance(0.25))
        names = [array.name for array in draft.random.sample(arrays, min(len(arrays), 4))]
        form = draft.pick("conditional", "function", "struct", "turns")
        if form == "function":
            pick = draft.fresh("pick", at_file_scope=True)
            draft.declarations.append(line(
                "# #(#, int way) {\n#return a0;\n}", handle.type, pick,
                ", ".join(f"{handle.type} a{i}" for i in range(len(names))),
                "".join(f"if (way == {i}) return a{i};\n" for i in range(1, len(names)))))
            return line("# # = #(#, # & 3);", handle.type, handle.name, pick, ", ".join(names),
                        values.of(INT))
        if form == "conditional":
            return line("# # = #;", handle.type, handle.name, values.one_of(names))
        struct, name = draft.fresh("Holder", at_file_scope=True), draft.fresh("holder")
        draft.declarations.append(line("struct # { int tag; # array; };", struct, handle.type))
        holders = [f"{name}_{i}" for i in range(len(names))]
        made = "".join(f"{struct} {each}{{1, {array}}};\n" for each, array in zip(holders, names))
        if form == "struct":
            return line(f"{made}const {struct}& {name} = #;\n# # = {name}.array;",
                        values.one_of(holders), handle.type, handle.name)
        turns = "".join(f"{name} == &{a} ? &{b} : " for a, b in zip(holders, holders[1:]))
        return line(f"{made}const {struct}* {name} = &{holders[0]};\n"
                    f"for (int turn = # & 3; turn > 0; --turn) {name} = {turns}&{holders[0]};\n"
                    f"# # = {name}->array;", values.of(INT), handle.type, handle.name)

    def assignment(self) -> Node:
        whole = self.draft.pick(*self.scope.writable())
        target = self.draft.pick(whole, self.draft.pick(*whole.parts))
        type, values = target.type, self.values(target.uniform)
        if type.fields or type == BOOL:
            operators = ["="]
        else:
            operators = ["=", "+=", "+=", "-=", "*=" if type.is_float else "^="]
        operator = "+=" if whole == TRACE else self.draft.pick(*operators)
        return line("# # #;", values.place(target), operator, values.of(type))

    def branch(self) -> Node:
        condition = self.values().condition()
        if self.draft.chance(0.5):
            return line("if (#) {\n#}", condition, self.block())
        return line("if (#) {\n#} else {\n#}", condition, self.block(), self.block())

    def _loop_body(self, counter: Variable) -> Node:
        kept = [exit for exit in self.scope.exits if exit == "return"]
        return self.block(counter, exits=kept + ["break", "continue"])

    def counted_loop(self) -> Node:
        pick, uniform = self.draft.pick, self.draft.chance(0.6)
        name = self.draft.fresh("i")
        bound = pick(node(None, pick("2", "3", "5")),
                     node(None, "(# & 3)", self.values(uniform).of(INT)))
        limit = self.draft.fresh("n")
        header = pick("int {i} = 0; {i} < {n}; ++{i}", "int {i} = 0; {i} < {n}; ++{i}",
                      "int {i} = {n}; {i} > 0; --{i}", "int {i} = -1; {i} <= {n}; {i} += 2")
        return line("const int # = #;\nfor (#) {\n#}", limit, bound, header.format(i=name, n=limit),
                    self._loop_body(Variable(name, INT, writable=False, uniform=uniform)))

    def divergent_loop(self, body: Callable[[Variable], Node] | None = None) -> Node:
        fuel = Variable(self.draft.fresh("fuel"), INT, writable=False)
        start = node(None, "int # = # & 7;", fuel.text, self.values().of(INT))
        test = node(None, "#-- > 0", fuel.text)
        if self.draft.chance(0.4):
            test = node(None, "# && #", test, self.values().condition())
        statements = (body or self._loop_body)(fuel)
        if self.draft.chance(0.3):
            return line("#\ndo {\n#} while (#);", start, statements, test)
        return line("#\nwhile (#) {\n#}", start, test, statements)

    def switch(self) -> Node:
        labels = [f"case {number}" for number in self.draft.random.sample(range(5), 3)]
        labels[self.draft.random.randrange(3)] = self.draft.pick("default", "case 7")
        exits = sorted({*self.scope.exits, "break"})
        cases = [line("#: {\n#}#", label, self.block(exits=exits),
                      " break;" * self.draft.chance(0.75)) for label in labels]
        selector = self.values(uniform=self.draft.chance(0.2)).of(INT)
        return line("switch (# & 3) {\n#}", selector, joined(cases))

    def leave(self) -> Node:
        exit = self.draft.pick(*self.scope.exits)
        if exit == "return" and self.scope.result:
            return line("return #;", self.values().of(self.scope.result))
        if exit == "return" and self.scope.effects:
            return line("#return;", self.effect())
        return line("#;", exit)

    def guarded_exit(self) -> Node:
        return line("if (#) {\n#}", self.values().condition(), self.leave())

    def effect(self) -> Node:
        return self.draft.pick(*self.scope.effects)(self.scope)

    def assertion(self) -> Node:
        return line('assert(trace % 13 != 0 || #, "planned", #);', self.values().condition(),
                    self.values().of(INT))


def add_helper(draft: Draft) -> None:
    """A function that may leave early, read an array, and change a variable of its caller."""
    helper = Helper(draft.fresh("h", at_file_scope=True), draft.any_type(),
                    tuple(draft.any_type() for _ in range(draft.pick(1, 2))),
                    draft.pick(None, UINT), draft.pick(None, *draft.scope.arrays))
    scope = Scope([Variable(draft.fresh("a"), type) for type in helper.parameters],
                  [helper.reads] if helper.reads else [], exits=["return"], result=helper.result)
    parameters = [f"{array.type} {array.name}" for array in scope.arrays]
    parameters += [f"{variable.type} {variable.text}" for variable in scope.variables]
    parameters += ["uint& trace"] if helper.changes else []
    scope.variables.append(TRACE)
    statements = Statements(draft, scope, draft.pick(1, 1, 2))
    draft.declarations.append(line(
        "# #(#) {\n##return #;\n}", helper.result, helper.name, ", ".join(parameters),
        "" if helper.changes else "uint trace = 1;\n", statements.some(1, 3),
        statements.values().of(helper.result)))
    draft.helpers.append(helper)
