from io import BytesIO

from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from hq_core.model.lanes import Lane
from hq_core.records.goals.find_goal import find_goal
from hq_core.records.tasks.records import find_task
from hq_core.views.board.graph import Node, graph_of
from hq_core.views.board.picture import picture_of
from hq_core.views.board.rails import rails_of


def waits(scene, around=None, **options):
    with scene.db.read() as tx:
        nodes = graph_of(tx, find_goal(tx), around=around and find_task(tx, around), **options)
    assert all(other < row for row, node in enumerate(nodes) for other in node.waits_for)
    return {node.id: {nodes[other].id for other in node.waits_for} for node in nodes}


def test_the_graph_holds_what_is_left_with_blockers_and_children_above(morning):
    assert waits(morning) == {
        "T6": {"T7", "T8", "T9"},
        "T8": {"T7"},
        "T9": {"T7"},
        "T11": {"T5", "T8", "T9"},
    } | {name: set() for name in ("T5", "T7", "T10", "T12", "T13", "T14", "T15")}


def test_a_graph_is_cut_to_its_limit_or_to_one_tasks_surroundings(morning):
    assert len(waits(morning, most=6)) == 6
    assert waits(morning, "T8").keys() == {"T5", "T6", "T7", "T8", "T9", "T11"}


@given(st.lists(st.sets(st.integers(0, 11), max_size=4), max_size=12))
def test_a_line_touches_no_dot_but_the_two_that_it_joins(edges):
    nodes = [
        Node("T1", "", Lane.READY, sorted(other for other in others if other < row))
        for row, others in enumerate(edges)
    ]
    rails = rails_of(nodes)
    assert len(rails.lines) == sum(len(node.waits_for) for node in nodes)
    for _, ((x, top), *_, (_, bottom)) in rails.lines:
        assert not [dot for dot in rails.dots if dot[0] == x and top < dot[1] < bottom]


def test_any_title_is_drawn_within_its_row_and_cyrillic_has_letters():
    def drawn(title):
        png = picture_of([Node("T1", title, Lane.READY, [])], {Lane.READY: "Ready"})
        return Image.open(BytesIO(png))

    assert drawn("Жук").tobytes() != drawn("Щит").tobytes()
    assert drawn("a\n\n<b>").tobytes() == drawn("a <b>").tobytes()
    short, long = drawn("a"), drawn("Ш" * 5000)
    lane = (short.width - 110, 0, short.width, short.height)
    assert long.crop(lane).tobytes() == short.crop(lane).tobytes()
