"""Whole kernels: free-form ones, and ones shaped so that a particular optimisation may fire."""

from collections.abc import Callable
from dataclasses import replace
from random import Random

import border_shapes as borders
import edge_shapes as edges
import effects
import everyday_shapes as everyday
import gather_shapes as gathers
import loop_shapes as loops
import piece_shapes as pieces
import remapped_shapes as remapped
import table_shapes as tables
from draft import AXES, Draft, Kernel, Scope, Variable
from expressions import Expressions
from frame import any_range, conclude, furnish
from groups import grouped
from path_shapes import paths
from slices import slices
from statements import TRACE, Statements, stir
from steps import steps
from tree import (DOUBLE, FLOAT, INT, LONG, SHORT, STATEMENT, UCHAR, UINT, Node, Type, joined, line,
                  node)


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
    draft.is_dyadic = True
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
    if draft.chance(0.15):
        sides = draft.random.sample(["k", draft.pick("$row", "$col")], 2)
        steps[0] = line("if (#) {\n#} else {\n#}", draft.pick(" < ", " <= ").join(sides), steps[0],
                        draft.pick(line(""), line("# -= #;", total, reads[0])))
    header = draft.weighted((9, "0; k < inner; ++k"), (1, "inner - 1; k >= 0; --k"),
                            (1, "1; k < inner; k += 2"), (0.7, "0; k < min(inner, $row + 1); ++k"),
                            (0.5, "$col; k < inner; ++k"), (0.7, "$row; k < inner; ++k"))
    if draft.chance(0.1):
        draft.body.append(line("if (#) return;", values.condition()))
    bias = values.of(type) if draft.chance(0.4) else f"({type})0"
    draft.body.append(line("# total = #;", type, bias))
    draft.body.append(line("for (int k = #) {\n#}", header, joined(steps)))
    if draft.chance(0.25):
        # A long epilogue, which the register tile has to carry along.
        draft.body.append(node(None, "uint trace = 1;\n"))
        scope = draft.scope.inner(TRACE, Variable("total", type))
        draft.body += [Statements(draft, scope, 0).assignment() for _ in range(draft.pick(2, 4, 7))]
        draft.body.append(line("total += (#)(trace & 7);", type.scalar))
    if draft.result[1] == "" and draft.chance(0.5):
        draft.body.append(line("if (#) #", values.condition(), effects.push(draft)(draft.scope)))
    if total != target:
        draft.body.append(line(draft.weighted((5, "# = total;"), (2, "# += total;"), (
            2, f"# = min(max(total, ({type})0), ({type})90);")), target))
    draft.plan_runs(14_000, [1, 2, 3, 7, 16, 19, 67])


def stencil(draft: Draft) -> None:
    """A window over the input, with one of the usual treatments of its edges."""
    draft.is_dyadic = True
    type = draft.weighted((5, FLOAT), (3, INT), (2, UCHAR), (1, DOUBLE), (1, FLOAT.times(3)))
    sizes = any_range(draft)
    edges = draft.weighted((5, "clamp"), (4, "test"), (2, "skip"), (1, "wrap"), (2, "padded"),
                           (1, "mirror"),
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
        scale = " * inner" if edges in ("clamp", "test") and draft.chance(0.15) else ""
        at = AXES[size] + f" {draft.pick('+', '+', '-')} d_{size}{scale}" * (size in moving)
        extent = draft.pick(size, source.extent(dimension))
        slack = "" if draft.may_fault and draft.chance(0.5) else " - 1"
        indices.append({"clamp": draft.pick(f"clamp({at}, 0, {extent}{slack})",
                                            f"min(max({at}, 0), {extent}{slack})"),
                        "wrap": f"({at} + 9 * {extent}) % {extent}",
                        "mirror": f"clamp({extent} - 1 - (int)abs({extent} - 1 - (int)abs({at})), "
                                  f"0, {extent}{slack})",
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


def choosing(draft: Draft) -> None:
    """Reads and updates of whichever of several arrays a handle names, beside ones by name."""
    sizes, type = any_range(draft), draft.any_type()
    shapes = draft.pick([sizes], [["inner"], ["256"], sizes[-1:]],
                        [["inner", "cols"], ["3", "inner"]])
    alike = [draft.input(type, *draft.pick(*shapes)) for _ in range(draft.pick(2, 3, 4))]
    statements = replace(furnish(draft, sizes), depth=1)
    others, draft.scope.arrays[:] = draft.scope.arrays[len(alike):], alike
    draft.body.append(statements.chosen_array())
    chosen = draft.scope.arrays[-1]
    draft.scope.arrays += others

    def read(scope: Scope) -> Node:
        name = draft.fresh("v")
        return line("{\n# # = #;\n#}", type, name, Expressions(draft, scope, 1).element_of(chosen),
                    joined(stir(Variable(name, type))[:2]))

    draft.scope.effects += [read, read]
    if draft.chance(0.6):
        draft.scope.effects.append(effects.update_of_chosen(draft, statements))
    draft.body += [effect(draft.scope) for effect in draft.scope.effects]
    draft.body.append(statements.some(1, 3))
    conclude(draft)


def searches(draft: Draft) -> None:
    """A long loop with a stack, in a helper whose calls differ in their arrays and constants."""
    element = draft.number_type()
    alike = [draft.input(element, draft.pick("inner", "256")) for _ in range(3)]
    statements = replace(furnish(draft, any_range(draft)), depth=0)
    nodes, name = replace(alike[0], name="nodes", extents=("?",)), draft.fresh("search", True)
    known = [TRACE, Variable("key", INT), Variable("limit", element)]
    inside = Statements(draft, Scope(known, [nodes], exits=["break", "return"], result=UINT), 0)
    steps = [line("trace = trace * 5 + stack[--top & 7];"),
             line("# found = nodes[trace % nodes.size];", element),
             *stir(Variable("found", element))[:1], inside.guarded_exit(), inside.some(1, 3),
             line("trace = churn(churn(churn(trace, key), 3), top);"),
             line("if (trace & 48) stack[top++ & 7] = trace >> 7;\n"
                  "if (trace & 64) stack[top++ & 7] = key;")]
    draft.declarations.append(line(
        "uint #(# nodes, int key, # limit, uint& trace) {\nint stack[8] = {key};\n"
        "for (int top = 1, fuel = 0; top > 0 && fuel++ < 6;) {\n#}\nreturn trace >> 3;\n}",
        name, nodes.type, element, joined(steps)))
    for _ in range(draft.pick(2, 2, 3)):
        values = replace(statements.values(), depth=draft.pick(0, 1))
        arrays = [array.name for array in draft.random.sample(alike, draft.pick(1, 1, 3))]
        call = line("seed += #(#, #, #, trace);", name, values.one_of(arrays), values.of(INT),
                    values.of(element))
        draft.body.append(draft.pick(call, line("if (#) #", values.condition(), call),
                                     line("for (int k = 0; k < (inner & 3); ++k) #", call)))
    conclude(draft, 600)


def long_loop(draft: Draft) -> None:
    """One that stores, leaves the instance and changes the variables around it."""
    statements = replace(furnish(draft, any_range(draft)), depth=1)
    draft.scope.effects.append(effects.store(draft, effects.own_element(draft, draft.any_type())))
    if draft.chance(0.3):
        draft.scope.effects.append(effects.atomic(draft))
    draft.scope.exits.append("return")
    draft.body += [statements.declaration(), statements.private_array()]

    def body(fuel: Variable) -> Node:
        scope = draft.scope.inner(fuel, exits=["break", "continue", "return"])
        return joined([line("trace = churn(churn(churn(trace, seed), 3), #);", fuel.text),
                       Statements(draft, scope, 1).some(2, 4)], type=STATEMENT)

    draft.body.append(statements.divergent_loop(body))
    conclude(draft, 600)


def many_taps(draft: Draft) -> None:
    """A long body of loads at fixed distances, all of which the fast body can do unchecked."""
    draft.is_dyadic = True
    type = draft.pick(FLOAT, FLOAT, INT, SHORT, DOUBLE)
    sizes = any_range(draft)
    is_padded = draft.chance(0.5)
    source = draft.input(type, *[f"{size}+4" if is_padded else size for size in sizes])
    draft.set_range(*sizes)
    draft.body.append(node(None, "# total = 0;\n", type))
    for _ in range(draft.random.randint(8, 24)):
        indices = [f"{AXES[size]} + {draft.random.randrange(5)}" for size in sizes]
        if not is_padded:
            indices[-1] = f"clamp({indices[-1]} - 2, 0, cols - 1)"
            indices[:-1] = [AXES[size] for size in sizes[:-1]]
        draft.body.append(accumulation(draft, type, "total", node(type, source.at(*indices)),
                                       f"({type}){draft.pick(-2, 1, 3, 5)}"))
    draft.body.append(line("# = total;", effects.own_element(draft, type).text.replace("#", "3")))
    draft.plan_runs(7000, [1])


SHAPES: list[tuple[float, Callable[[Draft], None]]] = [
    (8, free_form), (3, combining), (2, elementwise), (3, product), (2, stencil), (2, samples),
    (0.7, walk), (0.8, many_taps), (1.5, choosing), (1, searches), (0.7, long_loop),
    (3, everyday.along_rows), (2, everyday.pixels), (1.2, everyday.records), (1, everyday.flat),
    (0.7, everyday.nearest), (1.2, everyday.down_columns), (2, tables.adjoining),
    (1, tables.best_of_row), (1, tables.axis_sums), (0.5, tables.small_matrices),
    (2, tables.broadcast), (1, tables.fields), (0.5, tables.tallies), (4, steps), (2, slices),
    (2, remapped.channels), (0.7, remapped.shared_loop), (1.5, remapped.outer_loop),
    (1.2, remapped.triangles), (1, remapped.wrapped), (0.7, remapped.scattered),
    (0.7, remapped.divided_slots), (1, remapped.own_fields), (1.5, edges.shifts),
    (1.2, edges.row_edges), (1, edges.filters), (0.7, edges.strided), (1.2, edges.short_sums),
    (0.8, edges.blocks), (1, edges.segments), (1, paths),
    (0.8, borders.overlaps), (1, borders.rings), (0.6, borders.reflections),
    (0.8, borders.enlargements), (1, borders.few_bins), (1, pieces.seams),
    (0.7, pieces.long_windows), (0.8, pieces.planes), (1, pieces.pair_counts),
    (0.7, pieces.mosaics), (1, pieces.row_products), (0.7, pieces.stepping),
    (0.8, pieces.block_sums), (1.5, gathers.look_ups), (1.2, gathers.scalings),
    (1.2, gathers.turns), (1, gathers.phases), (0.6, gathers.chosen_in_loops),
    (0.6, gathers.frames), (0.5, gathers.long_quotients), (0.5, gathers.ragged_rings),
    (0.5, gathers.byte_records), (2.5, loops.spelt_sums), (1, loops.moving_pointers),
    (2, loops.filled_rows), (1.2, loops.flat_places), (1, loops.neighbouring_sums),
    (0.4, loops.scaled_integers)]


def generate(seed: int, longest: float, groups: float, fuses: bool, shapes: list[str]) -> Kernel:
    """Draws again until the text has at most `longest` characters. `groups` is their share."""
    random = Random(seed)
    has_groups = random.random() < groups
    wanted = [(weight, shape) for weight, shape in SHAPES if shape.__name__ in shapes]
    while True:
        draft = Draft(f"k{seed}", random, fuses)
        (grouped if has_groups else draft.weighted(*wanted))(draft)
        kernel = draft.finish()
        if len(kernel.text()) <= longest:
            return kernel
