"""Ways for an instance to leave a result that does not depend on the order of instances."""

from collections.abc import Callable
from dataclasses import replace

from draft import Draft, Scope, Variable
from expressions import Expressions
from statements import Statements, stir
from tree import DOUBLE, FLOAT, INT, LONG, UCHAR, UINT, ULONG, Node, Type, line, node

Effect = Callable[[Scope], Node]


def own_element(draft: Draft, element: Type) -> Variable:
    """An element of a new output that no other instance touches, by any one-to-one map."""
    places = [draft.weighted((8, (size, axis)), (1, (size, f"{size} - 1 - {axis}")),
                             (0.7, (f"{size}+2", f"{axis} + 1")),
                             (0.7, (f"{size}+{size}", f"2 * {axis}")))
              for size, axis in draft.scope.axes.items()]
    if draft.chance(0.15):
        draft.random.shuffle(places)
    if len(places) < 3 and draft.chance(0.12):
        places.insert(draft.pick(0, len(places)), ("4", "# & 3"))
    extents, indices = zip(*places)
    return Variable(draft.output(element, *extents).at(*indices), element)


def store(draft: Draft, element: Variable) -> Effect:
    def effect(scope: Scope) -> Node:
        values = Expressions(draft, scope)
        part = draft.pick(element, draft.pick(*element.parts))
        return line("# = #;", values.place(part), values.of(part.type))

    return effect


def store_through_pointer(draft: Draft, type: Type) -> Effect:
    """To the instance's element of whichever of two outputs a condition picks."""
    elements = [own_element(draft, type) for _ in range(2)]

    def effect(scope: Scope) -> Node:
        values = Expressions(draft, scope)
        return line("*(# ? &# : &#) = #;", values.condition(), *map(values.place, elements),
                    values.of(type))

    return effect


def update_of_chosen(draft: Draft, statements: Statements) -> Effect:
    """Of the instance's element of a handle to some outputs, or of one of those by name."""
    type, axes = draft.number_type(), draft.scope.axes
    outputs = [draft.output(type, *axes) for _ in range(draft.pick(2, 3, 4))]
    handle = replace(outputs[0], name=draft.fresh("target"))
    draft.body.append(node(None, "#", statements.choice_of(handle, outputs)))

    def effect(scope: Scope) -> Node:
        values, name = Expressions(draft, scope, 1), draft.fresh("v")
        first, second, seen = (array.at(*axes.values()) for array in draft.random.sample(
            [handle, draft.pick(handle, *outputs), draft.pick(*outputs)], 3))
        return line("{\n# += #;\n# -= #;\n# # = #;\n#}", first, values.of(type), second,
                    values.of(type), type, name, seen, stir(Variable(name, type))[0])

    return effect


def _combination(draft: Draft,
                 starts_whole: bool) -> tuple[Type, str, Callable[[Expressions], Node]]:
    """A type; a statement on the target {t}; and operands for which order changes no bit."""
    kind = draft.weighted((5, "integer"), (2.5 * starts_whole, "float"), (1.5, "struct"))
    if kind == "struct":
        pair = draft.new_struct(INT, UINT)
        name = draft.fresh("least", at_file_scope=True)
        draft.declarations.append(line(
            f"{pair} {name}({pair} a, {pair} b) "
            "{ return b.f0 < a.f0 || (b.f0 == a.f0 && b.f1 < a.f1) ? b : a; }"))
        return pair, f"{{t}} = {name}({{t}}, #)", lambda values: values.of(pair)
    extremes = ["{t} = min({t}, #)", "{t} = max({t}, #)"]
    width = draft.weighted((8, 1), (1, 2), (1, 3))
    if kind == "float":
        real = draft.pick(FLOAT, FLOAT, DOUBLE).times(width)
        return real, draft.pick("{t} += #", "{t} += #", "{t} -= #", *extremes), lambda values: node(
            None, "convert_#((# & 7) + 1)", real, values.of(INT.times(width)))
    whole = draft.pick(INT, INT, INT, UINT, LONG, ULONG, UCHAR).times(width)
    form = draft.pick(*[f"{{t}} {operator}= #" for operator in "+++-*&|^"], *extremes)
    return whole, form, lambda values: values.of(whole)


def reduction(draft: Draft) -> Effect:
    """Onto a variable, or onto an element that the range or the data picks."""
    is_result = not draft.result[1] and draft.chance(0.85)
    type, form, operand = _combination(draft, starts_whole=is_result)
    if is_result and draft.chance(0.4):
        start = operand(Expressions(draft, Scope(), depth=0))
        draft.setup.append(node(None, "# total = #;\n", type, start))
        draft.result = (type.name, "total")
        return lambda scope: line(f"@reduce {form.format(t='total')};",
                                  operand(Expressions(draft, scope)))

    axes = draft.scope.axes
    by_range = draft.chance(0.55)
    sizes = draft.random.sample(list(axes), draft.random.randint(1, max(1, len(axes) - 1)))
    extents = sizes if by_range else [draft.pick("inner", "3", "256", "70000")]
    target = draft.returned(type, *extents) if is_result else draft.array_parameter(
        "out", type, *extents)

    def effect(scope: Scope) -> Node:
        values = Expressions(draft, scope)
        if by_range:
            return line(f"@reduce {form.format(t=target.at(*[axes[size] for size in sizes]))};",
                        operand(values))
        index = draft.fresh("bin")
        return line(f"int {index} = (uint)# % {target.extent(0)};\n"
                    f"@reduce {form.format(t=target.at(index))};", values.of(INT), operand(values))

    return effect


def push(draft: Draft) -> Effect:
    type = draft.any_type()
    draft.setup.append(node(None, "List<#> found;\n", type))
    draft.result = (f"Array<{type}>", "found")
    return lambda scope: line("found.push(#);", Expressions(draft, scope).of(type))


def atomic(draft: Draft) -> Effect:
    type, operation = draft.pick(INT, UINT), draft.pick("add", "sub", "min", "max", "or", "xor")
    target = draft.array_parameter("shared", type, "4")
    return lambda scope: line("atomic_#(&#[# & 3], #);", operation, target.name,
                              Expressions(draft, scope).of(INT), Expressions(draft, scope).of(type))
