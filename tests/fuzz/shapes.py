"""Whole kernels: free-form ones, and ones shaped so that a particular optimisation may fire."""

from dataclasses import replace
from random import Random

import effects
from draft import AXES, Draft, Kernel, Scope, Variable
from expressions import Expressions
from statements import TRACE, Statements, add_helper, stir
from tree import (BOOL, DOUBLE, FLOAT, INT, LONG, SHORT, STATEMENT, UCHAR, UINT, Node, Type, joined,
                  line, node)


def any_range(draft: Draft) -> list[str]:
    return list(AXES)[-draft.weighted((3, 1), (5, 2), (2, 3)):]


def compute_in_setup(draft: Draft) -> None:
    """Variables that the host works out, and that an instance may read or overwrite."""
    scope = Scope(list(draft.scope.variables), list(draft.scope.arrays))
    statements = Statements(draft, scope, 0)
    draft.setup += [statements.declaration() if draft.chance(0.5) else statements.private_array()
                    for _ in range(draft.pick(1, 2))]
    draft.scope.variables += scope.writable()
    draft.setup.append(line("{\nuint trace = 1;\n#}",
                            Statements(draft, scope.inner(TRACE), 1).some(1, 2)))


def furnish(draft: Draft, sizes: list[str]) -> Statements:
    """Inputs, a struct, helpers, the range, and a first value that differs between instances."""
    if draft.chance(0.35):
        draft.new_struct(*[BOOL if draft.chance(0.1) else draft.number_type()
                           for _ in range(draft.pick(2, 3))])
    seeds = draft.input(INT, *sizes)
    for _ in range(draft.pick(1, 1, 2)):
        extents = draft.pick(sizes, sizes, sizes[::-1], sizes[-1:], ["inner"], ["256"],
                             ["inner", "cols"])
        draft.input(INT if draft.chance(0.2) else draft.any_type(), *extents)
    draft.scalar_parameter(draft.fresh("u"), draft.any_type())
    for _ in range(draft.weighted((5, 0), (4, 1), (1, 2))):
        add_helper(draft)
    if draft.chance(0.15):
        compute_in_setup(draft)
    draft.set_range(*sizes)
    draft.body.append(line("int seed = #;", seeds.at(*draft.scope.axes.values())))
    draft.body.append(node(None, "uint trace = #;\n", node(UINT, "(uint)seed")))
    draft.scope.variables += [Variable("seed", INT), TRACE]
    return Statements(draft, draft.scope)


def conclude(draft: Draft, most_instances: int = 1500) -> None:
    """Shows the variables that are still in scope, and plans the runs."""
    for variable in draft.scope.writable():
        if variable != TRACE and not variable.text.startswith(("out", "(*")):
            draft.body += stir(variable)[:6]
    target = effects.own_element(draft, UINT)
    draft.body.append(line("# = trace;", Expressions(draft, draft.scope, 0).place(target)))
    draft.plan_runs(most_instances, [1, 2, 5, 9, 40])


def free_form(draft: Draft) -> None:
    statements = furnish(draft, any_range(draft))
    if draft.chance(0.6):
        element = effects.own_element(draft, draft.any_type())
        draft.scope.effects.append(effects.store(draft, element))
        if draft.chance(0.5):
            draft.scope.variables.append(element)
    if draft.chance(0.1):
        draft.scope.effects.append(effects.store_through_pointer(draft, draft.scalar_type()))
    if draft.chance(0.08):
        draft.scope.effects.append(effects.atomic(draft))
    if draft.chance(0.4):
        draft.scope.exits.append("return")
    draft.body += [statements.declaration() for _ in range(2)]
    draft.body.append(replace(statements, depth=draft.pick(2, 2, 3)).some(3, 6))
    conclude(draft)


def combining(draft: Draft) -> None:
    draft.may_fault = False  # What a fault leaves in a target is not promised.
    statements = furnish(draft, any_range(draft))
    draft.scope.effects.append((effects.push if draft.chance(0.35) else effects.reduction)(draft))
    if draft.chance(0.3):
        draft.scope.effects.append(effects.reduction(draft))
    if draft.chance(0.3):
        draft.scope.exits.append("return")
    draft.body.append(statements.some(0, 2))
    for effect in draft.scope.effects:
        draft.body.append(line("if (#) {\n#}", statements.values().condition(), effect(draft.scope))
                          if draft.chance(0.5) else effect(draft.scope))
    if draft.chance(0.4):
        conclude(draft, 9000)
    else:
        draft.plan_runs(20_000, [1, 2, 5, 9, 40])


def elementwise(draft: Draft) -> None:
    """Straight-line code: an update in place, which must not be done twice, or a full write."""
    statements = furnish(draft, any_range(draft))
    type = draft.number_type()
    if draft.chance(0.5):
        target = draft.array_parameter("out", type, *draft.scope.axes)
        draft.body.append(line("# # #;", target.at(*draft.scope.axes.values()),
                               draft.pick("+=", "-="), statements.values().of(type)))
    else:
        element = effects.own_element(draft, type)
        write = effects.store(draft, element)(draft.scope)
        draft.body.append(line("if (#) #", statements.values().condition(), write)
                          if draft.chance(0.3) else write)
    draft.plan_runs(9000, [1, 2, 5, 9, 40])


def accumulation(draft: Draft, type: Type, total: str, a: object, b: object) -> Node:
    """One step of a sum of products, or of one of its relatives."""
    if draft.chance(0.15):
        name = draft.fresh("step", at_file_scope=True)
        draft.declarations.append(line(f"{type} {name}({type} t, {type} a, {type} b) "
                                       "{ return t + a * b; }"))
        return line("# = #(#, #, #);", total, name, total, a, b)
    return line(draft.weighted(
        (6, "{t} += # * #;"), (2, f"{{t}} = min({{t}}, ({type})(# + #));"),
        (1, "{t} = max({t}, min(#, #));"), (1, "{t} = {t} / 2 - # * #;"),
        (1 * type.is_scalar, "if (# < #) {t} += 1;")).format(t=total), a, b)


def product(draft: Draft) -> None:
    """A uniform loop over one operand that ignores $col and one that ignores $row."""
    type = draft.weighted((6, FLOAT), (2, DOUBLE), (3, INT), (1, SHORT), (1, LONG), (1, UCHAR),
                          (0.5, FLOAT.times(2)))
    sizes = list(AXES)[-draft.pick(2, 2, 2, 3):]
    reads = []
    for size in ("rows", "cols"):
        places = [(size, AXES[size]), draft.weighted(
            (8, ("inner", "k")), (1, ("inner", "inner - 1 - k")), (1, ("inner+1", "k + 1")),
            (6 * draft.may_fault, ("inner", "k + 1")))]
        draft.random.shuffle(places)
        places = [("deep", "$dep")] * (len(sizes) == 3 and draft.chance(0.7)) + places
        extents, indices = zip(*places)
        stored = draft.new_struct(INT, type) if draft.chance(0.1) else draft.weighted(
            (8, type), (1, draft.scalar_type().times(type.width)))
        read = draft.input(stored, *extents).at(*indices) + (".f1" if stored.fields else "")
        reads.append(node(type, read if stored == type else f"convert_{type}({read})"))
    draft.random.shuffle(reads)
    draft.input(type, draft.pick("rows", "cols"))
    draft.set_range(*sizes)

    element = effects.own_element(draft, type)
    target = element.text.replace("#", "1")
    total = target if draft.chance(0.15) else "total"
    values = Expressions(draft, draft.scope, 1)
    steps = [accumulation(draft, type, total, *reads)]
    if draft.chance(0.12):
        steps.append(line("if (#) #;", values.condition(), draft.pick("break", "continue")))
        steps.append(line("# += #;", total, values.of(type)))
    header = draft.weighted((9, "0; k < inner; ++k"), (1, "inner - 1; k >= 0; --k"),
                            (1, "1; k < inner; k += 2"), (0.7, "0; k < min(inner, $row + 1); ++k"),
                            (0.5, "$col; k < inner; ++k"))
    if draft.chance(0.1):
        draft.body.append(line("if (#) return;", values.condition()))
    bias = values.of(type) if draft.chance(0.4) else f"({type})0"
    draft.body.append(line("# total = #;", type, bias))
    draft.body.append(line("for (int k = #) {\n#}", header, joined(steps)))
    if total != target:
        draft.body.append(line(draft.weighted((5, "# = total;"), (2, "# += total;"), (
            2, f"# = min(max(total, ({type})0), ({type})90);")), target))
    draft.plan_runs(14_000, [1, 2, 3, 7, 16, 19, 67])


def stencil(draft: Draft) -> None:
    """A window over the input, with one of the usual treatments of its edges."""
    type = draft.weighted((5, FLOAT), (3, INT), (2, UCHAR), (1, DOUBLE), (1, FLOAT.times(3)))
    sizes = any_range(draft)
    edges = draft.weighted((5, "clamp"), (4, "test"), (2, "skip"), (1, "wrap"), (2, "padded"),
                           (1.5 * (len(sizes) > 1 and type == UCHAR), "image"))
    reach = draft.pick("1", "1", "2", "inner")
    extents = [f"{size}+{reach}+{reach}" if edges == "padded" else size for size in sizes]
    source = draft.input(type, *extents,
                         container=f"Image{len(sizes)}D" if edges == "image" else "")
    weights = draft.input(type, f"{reach}+{reach}+1")
    draft.set_range(*sizes)

    moving = sizes[-2:] if draft.chance(0.7) else [draft.pick(*sizes)]
    indices, tests = [], []
    for dimension, size in enumerate(sizes):
        at = f"{AXES[size]} {draft.pick('+', '+', '-')} d_{size}" if size in moving else AXES[size]
        extent = draft.pick(size, source.extent(dimension))
        slack = "" if draft.may_fault and draft.chance(0.5) else " - 1"
        indices.append({"clamp": draft.pick(f"clamp({at}, 0, {extent}{slack})",
                                            f"min(max({at}, 0), {extent}{slack})"),
                        "wrap": f"({at} + 9 * {extent}) % {extent}",
                        "padded": f"{at} + {reach}"}.get(edges, at))
        tests.append(f"{at} >= 0 && {at} <= {extent}{slack}")
        if edges == "skip":
            draft.body.append(line(f"if ({AXES[size]} < {reach} || "
                                   f"{AXES[size]} + {reach} > {extent}{slack}) return;"))
    step = accumulation(draft, type, "total", node(type, source.at(*indices)),
                        node(type, weights.at(f"d_{moving[-1]} + {reach}")))
    if edges == "test":
        step = line(draft.pick("if (#) {\n#}", "if (!(#)) continue;\n#"), " && ".join(tests), step)
    for size in moving:
        step = line(f"for (int d_{size} = -{reach}; d_{size} <= {reach}; ++d_{size}) {{\n#}}", step)
    target = effects.own_element(draft, type).text.replace("#", "2")
    draft.body += [line("# total = (#)0;", type, type), step,
                   line("# # total;", target, draft.pick("=", "=", "=", "+="))]
    if reach == "inner" and draft.chance(0.3):
        draft.constants.add("inner")
    draft.plan_runs(7000, [0, 1, 2, 3])


def samples(draft: Draft) -> None:
    """A divergent loop inside a counted one, as bounces are inside samples."""
    statements = replace(furnish(draft, any_range(draft)), depth=1)
    if draft.chance(0.3):
        draft.scope.effects.append(effects.store(draft, effects.own_element(draft, INT)))
    draft.body.append(statements.declaration())
    counter = Variable("sample", INT, writable=False, uniform=True)
    exits = [draft.pick("continue", "break", "return")] * draft.chance(0.4)
    outer = Statements(draft, draft.scope.inner(counter, exits=exits), 0)

    def bounce(fuel: Variable) -> Node:
        inner = Statements(draft, outer.scope.inner(fuel, exits=["break", "continue"]), 1)
        search = draft.pick(*draft.scope.arrays)
        part = draft.pick(*[part for part in Variable("", search.element).parts
                            if part.type.is_scalar])
        found = search.at(*["0"] * (len(search.extents) - 1), "j") + part.text
        work = line("for (int j = 0; j < min(#, 5); ++j) trace = trace * 5 + (# < seed + #);",
                    search.extent(-1), found, fuel.text)
        return joined([work, inner.guarded_exit(), inner.some(1, 2)], type=STATEMENT)

    body = [line("seed = seed * 5 + (trace >> 3) + sample;"), outer.some(0, 2),
            outer.divergent_loop(bounce), outer.some(0, 2)]
    draft.body.append(line("for (int sample = 0; sample < #; ++sample) {\n#}",
                           draft.pick("3", "inner", "inner", "(inner & 3)"), joined(body)))
    conclude(draft, 400)


def walk(draft: Draft) -> None:
    """Wide vectors and a stack in a divergent loop, as in the walk of a tree."""
    wide = FLOAT.times(8)
    nodes = draft.input(wide, "inner")
    statements = replace(furnish(draft, any_range(draft)), depth=0)
    draft.body += [statements.declaration(FLOAT), line("int stack[8] = {seed};\nint top = 1;")]
    limit = draft.scope.variables[-1].text
    inner = Statements(draft, draft.scope.inner(Variable("near", wide), exits=["break"]), 0)
    draft.body.append(line(
        "for (int visits = 0; top > 0 && visits < 9; ++visits) {\n"
        "float8 near = (#[(uint)stack[--top] % inner] - #) * #;\n"
        "int8 hit = (near < near.s76543210) & int8(1, 2, 4, 8, 16, 32, 64, 128);\n"
        "int4 folded = hit.lo | hit.hi;\n"
        "int hits = folded.x | folded.y | folded.z | folded.w;\n"
        "trace = trace * 3 + hits;\n#"
        "if ((hits ^ trace >> 4) & 1) stack[top++ & 7] = hits + seed;\n"
        "if (top < 7 && (trace & 6) != 0) stack[top++] = trace;\n}",
        nodes.name, limit, statements.values().of(FLOAT), inner.some(0, 2)))
    conclude(draft, 600)


def grouped(draft: Draft) -> None:
    """Barriers amid code that may end an instance, and reads of what the group's others stored."""
    statements = replace(furnish(draft, any_range(draft)), depth=1)
    axes, width = draft.scope.axes, draft.pick(2, 4, 8)
    seeds = draft.scope.arrays[0]
    draft.group = [1] * (len(axes) - 1) + [width]
    fence = "ON_DEVICE(barrier(CLK_LOCAL_MEM_FENCE);)\n"
    draft.setup.append(node(None, "ON_DEVICE(local Array<int> tile[#];)\n", width))
    draft.body.append(node(None, "ON_DEVICE(tile[$local_col] = #;)\n#",
                           seeds.at(*axes.values()), fence))
    if draft.chance(0.7):
        draft.scope.exits.append("return")
    if draft.chance(0.5):
        draft.scope.effects.append(
            effects.store(draft, effects.own_element(draft, draft.any_type())))

    def phase(inner: Statements) -> Node:
        before, other = inner.some(1, 2), draft.fresh("other")
        source = seeds.at(*list(axes.values())[:-1], f"$col - $local_col + {other}")
        return line(f"##int {other} = # & {width - 1};\n"
                    f"trace = trace * 3 + ON_DEVICE(tile[{other}]) IN_ORACLE({source});",
                    before, fence, inner.values().of(INT))

    for _ in range(draft.pick(1, 2)):
        head = draft.pick("", "if (inner & 1) ", "for (int pass = 0; pass < (inner & 3); ++pass) ",
                          "for (int pass = 0; pass < ($group_col & 3); ++pass) ")
        inner = replace(statements, scope=draft.scope.inner())
        draft.body.append(line("#{\n#}", head, phase(inner)))
    conclude(draft, 600)


def generate(seed: int, longest: float) -> Kernel:
    """Draws again until the text has at most `longest` characters."""
    random = Random(seed)
    while True:
        draft = Draft(f"k{seed}", random)
        draft.weighted((8, free_form), (3, combining), (2, elementwise), (3, product), (2, stencil),
                       (2, samples), (0.7, walk), (1.3, grouped))(draft)
        kernel = draft.finish()
        if len(kernel.text()) <= longest:
            return kernel
