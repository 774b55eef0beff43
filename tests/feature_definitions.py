"""The features of docs/agents.md, slowly, with sets and by making the moves. No kernel of theirs is used."""

import functools
import itertools
import math
from collections import Counter, defaultdict

from knotgym.grid.kinds import DESTABILISE, EXCHANGE, action_of

WINDOW = 62
RANKED = ("open_cost", "key_cost", "opening_cost", "best_key_gain")


class Lines:
    """The rows, or the columns, of a diagram: each is the two positions of its ends."""

    def __init__(self, x, o):
        self.size, self.ends = len(x), list(zip(x, o, strict=True))

    def can_link(self, a, b):
        return not set(self.ends[a]) & set(self.ends[b])

    def interleave(self, a, b):
        low, high = sorted(self.ends[a])
        return self.can_link(a, b) and sum(low < end < high for end in self.ends[b]) == 1

    @functools.cached_property
    def links(self):
        """Each pair in both orders."""
        return {pair for pair in itertools.permutations(range(self.size), 2) if self.interleave(*pair)}

    def run(self, first, last):
        return [(first + gap) % self.size for gap in range((last - first) % self.size + 1)]

    def distance(self, a, b):
        return min((a - b) % self.size, (b - a) % self.size)

    def lengths(self):
        return [self.distance(*ends) for ends in self.ends]

    def exchanges(self):
        return [line for line in range(self.size) if not self.interleave(line, (line + 1) % self.size)]

    def slide(self, line, direction):
        """How many lines this one could pass, up to 8."""
        others = [(line + direction * gap) % self.size for gap in range(1, min(self.size - 1, 8) + 1)]
        return len(list(itertools.takewhile(lambda other: not self.interleave(line, other), others)))


def axes_of(diagram):
    columns = (
        [markers.index(column) for column in range(diagram.size)] for markers in (diagram.x, diagram.o)
    )
    return Lines(diagram.x, diagram.o), Lines(*columns)


class Approach:
    """Bringing the first and the last of a run of lines together. Goals and keys are both of this kind."""

    def __init__(self, lines, run):
        self.lines, self.run, self.between = lines, run, run[1:-1]
        self.from_first, self.to_last = self.chains_along(run), self.chains_along(run[::-1])
        self.chains = self.from_first[run[-1]]
        self.blockers = [line for line in self.between if self.from_first[line] and self.to_last[line]]
        ways = [self.ways_out(line) for line in self.between]
        self.cost = sum(1 + min(way.values()) for way in ways)
        self.difficulty = self.cost + 4 * len(self.blockers)
        # An exchange advances it if one line must go past the other, for which that way is as good as any.
        musts = [{"down"}, *(set(way) for way in ways), {"up"}]
        mays = [{"down"}, *({name for name in way if way[name] == min(way.values())} for way in ways), {"up"}]
        self.steps = [
            run[at]
            for at in range(len(run) - 1 if self.between else 0)
            if "down" in mays[at] and "up" in mays[at + 1] and 1 in (len(musts[at]), len(musts[at + 1]))
        ]

    def chains_along(self, run):
        counts = {run[0]: 1}
        for line in run[1:]:
            counts[line] = sum(count for other, count in counts.items() if (other, line) in self.lines.links)
        return counts

    def ways_out(self, line):
        """The ways that a line can leave by, each with the lines that it is charged for passing."""
        at = self.between.index(line)
        up = sum(self.from_first[other] > 0 for other in self.between[:at])
        down = sum(self.to_last[other] > 0 for other in self.between[at + 1 :])
        if line in self.blockers:
            return {"stuck": 0}
        if self.from_first[line]:
            return {"down": 0}  # a rising line pays for their meeting; nobody does for one with a blocker
        return {"up": up} if self.to_last[line] else {"up": up, "down": down}

    def first_order(self, toggled):
        """The chains gained if each of these links came or went alone, and the links that touch a chain."""
        chains = ties = 0
        for near, far in itertools.combinations(self.run, 2):
            if (near, far) in toggled or (far, near) in toggled:
                sign = -1 if (near, far) in self.lines.links else 1
                chains += sign * self.from_first[near] * self.to_last[far]
                ties += sign * (self.from_first[near] + self.to_last[far] > 0)
        return chains, ties

    def retreats(self):
        return (self.run[0] - 1) % self.lines.size, self.run[-1]


def goals_of(lines, across):
    """The long way round is left out."""
    runs = [lines.run(*pair) for ends in across.ends for pair in (ends, ends[::-1])]
    return [Approach(lines, run) for run in runs if len(run) - 1 <= min(WINDOW, 4 + 2 * lines.size / 3)]


def weight_of(difficulty):
    return (1 + difficulty / 6) ** -2


def kind_of(goal):
    if goal.blockers:
        return "one_blocker" if len(goal.blockers) == 1 else "more_blockers"
    return {0: "cost_1", 1: "cost_1", 2: "cost_2", 3: "cost_3_or_4", 4: "cost_3_or_4"}.get(
        goal.cost, "cost_more"
    )


def keep_best(notes, name, value):
    notes[name] = max(notes[name], value)


def note_progress(goal, weight, notes):
    for line in goal.retreats():
        notes[line][f"retreats_{kind_of(goal)}"] += weight
    for line in goal.steps:
        notes[line][f"advances_{kind_of(goal)}"] += weight
        if not goal.blockers:
            keep_best(notes[line], "open_cost", 1 / (1 + goal.cost))


def note_chains(goal, weight, toggled, notes):
    gained, ties = goal.first_order(toggled)
    before, after = goal.chains, max(goal.chains + gained, 0)
    notes["ties"] += weight * ties
    if after != before:
        name = ("loosens" if after else "opens") if after < before else ("tightens" if before else "closes")
        notes[name] += weight * abs(after - before) / max(after, before)


def keys_of(goal, across):
    """Once for each link on a chain and each choice of its two lines' ends, the shorter way round."""
    for near, far in itertools.combinations(goal.run, 2):
        if goal.from_first[near] and goal.to_last[far] and (near, far) in goal.lines.links:
            for a, b in itertools.product(goal.lines.ends[near], goal.lines.ends[far]):
                run = min(across.run(a, b), across.run(b, a), key=len)
                if len(run) - 1 <= WINDOW and (a, b) not in across.links:
                    yield run


def share_cut(goal, across, mover, passed):
    """Of the goal's chains, when one line of the other axis passes some others."""
    crossed = [line for line in goal.run if len(set(goal.lines.ends[line]) & set(passed)) == 1]
    toggled = {pair for pair in itertools.product(across.ends[mover], crossed) if goal.lines.can_link(*pair)}
    return min(-goal.first_order(toggled)[0] / goal.chains, 1)


def note_key(goal, weight, across, run, notes):
    share = share_cut(goal, across, run[0], run[-1:])
    if share <= 0:
        return
    key = Approach(across, run)
    weight *= weight_of(key.difficulty)
    for line in key.retreats():
        notes[line]["key_crowded" if key.blockers else "key_loss"] += weight * share
    for line in key.steps if key.between else run[:1]:
        notes[line]["key_freed" if key.blockers else "key_gain"] += weight * share
        if key.blockers:
            continue
        # An exchange that moves one of the two stands for that line's whole way past the other.
        net = share
        if line == run[0]:
            net = share_cut(goal, across, run[0], run[1:])
        elif line == run[-2]:
            net = share_cut(goal, across, run[-1], run[:-1])
        notes[line]["key_spoilt"] += weight * min(share - net, 1)
        keep_best(notes[line], "best_key_gain", weight * net)
        if net == 1:
            keep_best(notes[line], "key_cost", 1 / (2 + key.cost))
            keep_best(notes[line], "opening_cost", 1 / (2 + key.cost + goal.cost))


def shape_features(before, after, axis, line):
    own, across = before[axis], before[1 - axis]
    other = (line + 1) % own.size
    edges = [own.distance(*own.ends[each]) for each in (line, other)]
    runs = own.slide(line, 1), own.slide(other, -1)
    seen = {pair for pair in across.links if across.distance(*pair) <= WINDOW}  # a longer one counts as new

    def change(measure, axes=(0, 1)):
        return sum(measure(after[each]) - measure(before[each]) for each in axes)

    return {
        "shares_end": int(not own.can_link(line, other)),
        "new_links": sum(-1 if pair in seen else 1 for pair in toggled_by(before, after, axis, line)) / 2,
        "new_length": change(lambda lines: sum(lines.lengths())) / 2,
        "new_nearness": change(lambda lines: sum(2 / length for length in lines.lengths())),
        "frees_neighbours": change(lambda lines: len(lines.exchanges()), [axis]),
        "frees_across": change(lambda lines: len(lines.exchanges()), [1 - axis]),
        "shorter_edge": 2 / (1 + min(edges)),
        "longer_edge": 2 / (1 + max(edges)),
        "shorter_run": 1 / min(runs),
        "longer_run": 1 / max(runs),
    }


def toggled_by(before, after, axis, line):
    """The pairs of lines of the other axis that an exchange links or unlinks."""
    old, new = before[1 - axis], after[1 - axis]
    moved = [each for each in range(old.size) if old.ends[each] != new.ends[each]]
    pairs = {tuple(sorted(pair)) for pair in itertools.product(moved, range(old.size))}
    return {pair for pair in pairs if old.interleave(*pair) != new.interleave(*pair)}


def describe_plainly(diagram):
    """Each action's features by name, where a missing one is 0, and the list of the diagram's features."""
    axes, size = axes_of(diagram), diagram.size
    goals = [(axis, goal) for axis in range(2) for goal in goals_of(axes[axis], axes[1 - axis])]
    easiest = min((goal.difficulty for _, goal in goals), default=WINDOW**2)
    results = {
        (axis, line): axes_of(diagram.apply(action_of(EXCHANGE + axis, line)))
        for axis in range(2)
        for line in axes[axis].exchanges()
    }
    toggles = {move: toggled_by(axes, after, *move) for move, after in results.items()}
    notes = defaultdict(Counter), defaultdict(Counter)
    for axis, goal in goals:
        weight, across = weight_of(goal.difficulty - easiest), axes[1 - axis]
        note_progress(goal, weight, notes[axis])
        if goal.difficulty - easiest <= min(12, 3 + 2 * easiest):
            for line in across.exchanges():
                note_chains(goal, weight, toggles[1 - axis, line], notes[1 - axis][line])
            for run in keys_of(goal, across):
                note_key(goal, weight, across, run, notes[1 - axis])

    moves = {}
    for (axis, line), after in results.items():
        squashed = {name: 2 * value / (1 + abs(value) / 2) for name, value in notes[axis][line].items()}
        moves[action_of(EXCHANGE + axis, line)] = squashed | shape_features(axes, after, axis, line)
    for axis, line in itertools.product(range(2), range(size)):
        if size > 2 and axes[axis].lengths()[line] == 1:
            moves[action_of(DESTABILISE + axis, line)] = {"removes_line": 1}
    best = [max((features.get(name, 0) for features in moves.values()), default=0) for name in RANKED]
    for features, (name, most) in itertools.product(moves.values(), zip(RANKED, best, strict=True)):
        features[f"relative_{name}"] = (features.get(name, 0) / max(most, 1e-6)) ** 4

    links = sum((b - a) % size <= WINDOW for lines in axes for a, b in lines.links)
    by_blockers = Counter(len(goal.blockers) for _, goal in goals)
    return moves, [
        *best,
        math.log(size / 20),
        4 / (4 + easiest),
        math.log(0.01 + sum((2 + goal.difficulty) ** -2 for _, goal in goals)),
        len(moves) / size,
        2 * math.log1p(links / size / 8) - 2,
        2 * math.log(sum(sum(lines.lengths()) for lines in axes) / size / 10),
        *(math.log1p(by_blockers[count]) / 2 for count in range(4)),
    ]
