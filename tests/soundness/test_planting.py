"""The faults of benchmarks/planting.py change nothing until one is switched on."""

from benchmarks.planting import Switches, compiled

SOURCE = """
def capped(x, most):
    if x > most:
        return most
    return x + 1
"""


def test_each_fault_changes_a_value_and_is_felt_only_where_it_would():
    switches, namespace = Switches(), {}
    compiled(SOURCE, "sample.py", switches)(namespace)

    def values():
        return [namespace["capped"](x, 2) for x in (1, 2, 3)]

    assert values() == [2, 3, 2]
    changed = {}
    for place, fault in enumerate(switches.faults):
        switches.on = place
        changed[fault.name.removeprefix("sample.py: capped: ")] = values()
    assert changed == {"x > most => ge": [2, 2, 2], "x > most => False": [2, 3, 4], "x + 1 => sub": [0, 1, 2]}
    switches.on, switches.felt = None, set()
    namespace["capped"](1, 2)
    assert [switches.faults[place].name for place in switches.felt] == ["sample.py: capped: x + 1 => sub"]
