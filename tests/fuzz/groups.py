"""Kernels with barriers. Their members trade values, and never race."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import effects
from draft import Draft, Scope, Variable
from expressions import Expressions
from frame import any_range, conclude, furnish
from statements import Statements
from tree import INT, STATEMENT, Node, joined, line, node

WAIT = "barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);\n"


@dataclass(frozen=True)
class Lockstep:
    """Writes code in which every member that has not ended meets the same barriers."""

    draft: Draft
    scope: Scope
    common: Scope  # What is truly the same for a whole group.
    depth: int
    is_in_loop: bool = False

    def inside(self, *counters: Variable, is_loop: bool = False) -> "Lockstep":
        return Lockstep(self.draft, self.scope.inner(*counters), self.common.inner(*counters),
                        self.depth - 1, self.is_in_loop or is_loop)

    def own(self) -> Expressions:
        return Expressions(self.draft, self.scope, self.draft.pick(0, 1, 1, 2))

    def shared(self) -> Expressions:
        return Expressions(self.draft, self.common, self.draft.pick(0, 1, 1), uniform=True)

    def some(self, least: int, most: int) -> Node:
        """At least one of them has a barrier."""
        steps = [self.step] * self.draft.random.randint(least, most)
        steps[self.draft.random.randrange(len(steps))] = self.meeting
        return joined([step() for step in steps], type=STATEMENT)

    def step(self) -> Node:
        forms: list[tuple[float, Callable[[], Node]]] = [
            (5, Statements(self.draft, self.scope, self.draft.pick(0, 0, 1)).statement),
            (2, self.meeting), (0.4 + 1.5 * self.is_in_loop, self.common_exit)]
        return self.draft.weighted(*forms)()

    def meeting(self) -> Node:
        nests = max(self.depth, 0)
        forms: list[tuple[float, Callable[[], Node]]] = [
            (3, self.trade), (1, self.trade_globally), (0.6, self.count), (0.5, self.tree_sum),
            (0.3, lambda: line(WAIT)), (2 * nests, self.branch), (2.5 * nests, self.counted_loop),
            (0.7 * nests, self.ragged_loop), (0.4 * nests, self.endless_loop),
            (0.3 * nests, self.switch)]
        return self.draft.weighted(*forms)()

    def _meet(self, before: str, after: str, *holes: object) -> Node:
        """One statement to shrinking, which would make a race by taking a barrier away."""
        return line(f"{before}\n{WAIT}{after}\n{WAIT}", *holes)

    def _other(self) -> Node:
        return self.draft.pick(node(None, "members - 1 - me"), node(None, "(me + 1) % members"),
                               node(None, "0"), node(None, "(uint)# % members", self.own().of(INT)))

    def trade(self) -> Node:
        if self.draft.chance(0.2):
            return line("trace += trade(board, me, #, #);", self.own().of(INT), self._other())
        return self._meet("board[me] = # + trace;", "trace = trace * 3 + board[#];",
                          self.own().of(INT), self._other())

    def trade_globally(self) -> Node:
        *slower, _ = self.scope.axes.values()
        place = "posts[" + "".join(f"{axis}, " for axis in slower)
        return self._meet(f"{place}$col] = #;",
                          f"trace = trace * 5 + {place}$col - $local_col + (uint)# % $LOCAL_COLS];",
                          self.own().of(INT), self.own().of(INT))

    def count(self) -> Node:
        return self._meet(f"atomic_{self.draft.pick('add', 'max', 'xor')}(&board[#], #);",
                          "trace = trace * 7 + board[#];", self._other(), self.own().of(INT),
                          self._other())

    def tree_sum(self) -> Node:
        return line("board[me] = #;\nfor (int gap = 1; gap < members; gap *= 2) {\n" + WAIT +
                    "if (me % (2 * gap) == 0 && me + gap < members) board[me] += board[me + gap];\n"
                    "}\n" + WAIT + "trace += board[0];\n" + WAIT, self.own().of(INT))

    def _decision(self) -> tuple[Node, Node]:
        """Statements, and then a condition on which the group agrees, evidently or not."""
        draft, name = self.draft, self.draft.fresh("agreed")
        if draft.chance(0.2):
            return self._meet("if (me == 0) board[0] = #;", f"const int {name} = board[0];",
                              self.own().of(INT)), node(None, f"({name} & 1)")
        if draft.chance(0.1):
            return node(None, ""), node(None, "($col - $local_col < #)", self.shared().of(INT))
        return node(None, ""), self.shared().condition()

    def common_exit(self) -> Node:
        before, condition = self._decision()
        exit = self.draft.pick("return", *["break", "break", "continue"] * self.is_in_loop)
        last_words = Statements(self.draft, self.scope.inner(), 0).some(0, 1)
        return line("#if (#) {\n##;\n}", before, condition, last_words, exit)

    def branch(self) -> Node:
        before, condition = self._decision()
        if self.draft.chance(0.6):
            return line("#if (#) {\n#}", before, condition, self.inside().some(1, 2))
        return line("#if (#) {\n#} else {\n#}", before, condition, self.inside().some(1, 2),
                    self.inside().step())

    def switch(self) -> Node:
        return line("switch (# & 3) {\ncase 0: {\n#}\ncase 2: {\n#} break;\n}",
                    self.shared().of(INT), self.inside().some(1, 1), self.inside().step())

    def counted_loop(self) -> Node:
        counter = Variable(self.draft.fresh("round"), INT, writable=False, uniform=True)
        header = self.draft.pick("{i} = 0; {i} < (# & 3); ++{i}", "{i} = # & 7; {i} > 0; {i} /= 2",
                                 "{i} = 1; {i} <= (# & 7); {i} *= 3")
        inner = self.inside(counter, is_loop=True)
        body = [inner.some(1, 3)]
        if self.draft.chance(0.2):
            body.append(line("if (#) continue;\ntrace *= 3;", inner.own().condition()))
        return line(f"for (int {header.format(i=counter.text)}) {{\n#}}", self.shared().of(INT),
                    joined(body))

    def ragged_loop(self) -> Node:
        """Its length varies, and only the trips that all members make have barriers."""
        trip, least = self.draft.fresh("trip"), self.draft.pick(1, 2)
        inner = replace(self.inside(), is_in_loop=False)
        return line(f"for (int {trip} = 0, last = {least} + (# & 3); {trip} < last; ++{trip}) {{\n"
                    f"trace += {trip};\nif ({trip} < {least}) {{\n#}}\n}}",
                    self.own().of(INT), inner.some(1, 2))

    def endless_loop(self) -> Node:
        """Members return one by one, and nothing else ends it."""
        fuel = self.draft.fresh("fuel")
        inner = replace(self.inside(), is_in_loop=False)
        return line(f"if (#) {{\nfor (int {fuel} = # & 3;; --{fuel}) {{\n"
                    f"if ({fuel} == 0) {{\n#return;\n}}\n#}}\n}}", self.shared().condition(),
                    self.own().of(INT), self.scope.effects[0](self.scope), inner.some(1, 2))


def form_groups(draft: Draft, sizes: list[str]) -> None:
    for size in sizes:
        draft.group[size] = draft.pick(1, 2, 3, 4, 5, 8, 8, 12, 16, 20) if size == "cols" \
            else draft.pick(1, 1, 2, 3, 4)
    members = " * ".join(map(str, draft.group.values()))
    if draft.chance(0.3):
        draft.scalar_parameter("group_cols", INT)
        draft.constants.add("group_cols")
        members = " * ".join([*map(str, list(draft.group.values())[:-1]), "group_cols"])
    draft.setup.append(node(None, f"local Array<int> board[{members}];\n"))
    draft.parameters.append(replace(draft.scope.arrays[0], name="posts"))
    draft.body.append(node(
        None, "const int members = $LOCAL_DEPS * $LOCAL_ROWS * $LOCAL_COLS;\n"
        "const int me = ($local_dep * $LOCAL_ROWS + $local_row) * $LOCAL_COLS + $local_col;\n"))


def grouped(draft: Draft) -> None:
    combines = draft.chance(0.15)
    draft.may_fault = not combines and draft.chance(0.25)
    sizes = any_range(draft)
    statements = furnish(draft, sizes)
    form_groups(draft, sizes)
    common = Scope([each for each in draft.parameters if isinstance(each, Variable)],
                   draft.scope.arrays)
    common.variables += [Variable(f"$group_{axis[1:]}", INT, writable=False, uniform=True)
                         for axis in draft.scope.axes.values()] * 2
    draft.scope.variables += [Variable(name, INT, writable=False) for name in ("me", "$local_col")]

    if combines:
        draft.scope.effects.append(draft.pick(effects.push, effects.reduction)(draft))
    mark = effects.own_element(draft, INT).text.replace("#", "0")
    draft.scope.effects.append(lambda _: line("# ^= trace;", mark))
    if draft.chance(0.5):
        draft.scope.exits.append("return")
    draft.body.append(statements.private_array() if draft.chance(0.3) else statements.declaration())
    lockstep = Lockstep(draft, draft.scope, common, draft.pick(1, 1, 2))
    draft.body.append(lockstep.some(2, 3))
    if draft.chance(0.15):
        # Nothing is traded after a barrier that only some reach.
        draft.body.append(line("if (#) {\n" + WAIT + "trace += 9;\n}", lockstep.own().condition()))
    conclude(draft, 600)
