from tests.path.leftovers import perform_and_list


def test_a_finished_job_holds_no_thread_and_no_conversation(crew, monkeypatch):
    """A worker lives on after its job, and an idle one never runs the cycle collector."""
    monkeypatch.setattr("tests.crew.perform", perform_and_list)
    crew.say()
    crew.await_button()
    crew.await_rest()
    left = [file.read_text() for file in crew.folder.glob("left-*")]
    assert len(left) >= 3 and not any(left), "\n".join(left)
