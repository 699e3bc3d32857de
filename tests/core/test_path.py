from hq_core.tasks.tables import State


def test_words_reach_one_line_with_a_merge_button(scene):
    name = scene.accepted()
    (line,) = [message for message in scene.messages() if message.buttons]
    assert line.text == "T1 Accept card payments · shop · 1 file, +1 −1 · 1 check passed"
    assert scene.task(name).state is State.ACCEPTED
