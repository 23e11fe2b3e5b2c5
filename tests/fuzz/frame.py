"""How most kernels begin and end."""

import effects
from draft import AXES, Draft, Scope, Variable
from expressions import Expressions
from statements import TRACE, Statements, add_helper, stir
from tree import BOOL, INT, UINT, line, node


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
