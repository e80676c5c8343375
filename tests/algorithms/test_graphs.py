from random import Random

from obligato.algorithms.graphs import on_cycles, strong_components


def reachable(graph, start):
    """Return what one or more edges lead to."""
    reached = set(graph[start])
    while new := {target for node in reached for target in graph[node]} - reached:
        reached |= new
    return reached


def test_components_and_cycles_agree_with_reachability():
    for seed in range(300):
        random = Random(seed)
        graph = {node: random.sample(range(8), random.randint(0, 2)) for node in range(8)}
        reach = {node: reachable(graph, node) for node in graph}
        place = {node: index for index, component in enumerate(strong_components(graph)) for node in component}
        assert on_cycles(graph) == {node for node in graph if node in reach[node]}
        for one in graph:
            for other in graph.keys() - {one}:
                assert (place[one] == place[other]) == (other in reach[one] and one in reach[other])
                assert place[one] <= place[other] or other not in reach[one]


def test_a_long_chain_needs_no_recursion():
    assert len(on_cycles({node: [(node + 1) % 30_000] for node in range(30_000)})) == 30_000
